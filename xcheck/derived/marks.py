"""Features that several derived ops have."""

import numpy as np

from xcheck.generate.features import Marks, any_by_case
from xcheck.spec.dtypes import Array


def duplicates(addresses: Array) -> Array:
    """Which cases of a stack name one address twice."""
    ordered = np.sort(addresses.reshape(len(addresses), addresses.size // len(addresses)), axis=1)
    return any_by_case(ordered[:, 1:] == ordered[:, :-1])


def mask_marks(masks: Array) -> Marks:
    return {"all_true_mask": ~any_by_case(~masks), "all_false_mask": ~any_by_case(masks)} if masks.size else {}
