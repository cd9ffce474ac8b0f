"""A result held against the set of right answers."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from xcheck.spec.dtypes import Array

# The closed list of departures that a dialect may be granted.
Allowance: TypeAlias = Literal[
    "gradient_to_all_writers", "nan_may_lose", "no_gradient_outside", "true_mean", "promotes_dtype", "zero_sign"
]
Allowances: TypeAlias = frozenset[Allowance]


@dataclass(frozen=True)
class Share:
    """Tied elements may split a cotangent in any way, but their gradients must add up to `total`."""

    positions: dict[str, list[int]]
    total: complex
    slack: float


@dataclass(frozen=True)
class Comparison:
    """One stack of results that is not simply the oracle's own answer. Positions are flat."""

    expected: Array
    actual: Array
    wrong: Array
    slack: Array  # how far from `expected` a right value may lie; infinite where something else decides
    signed_zeros: bool = False  # whether a zero is wrong by its sign
    choices: dict[int, list[Any]] = field(default_factory=dict)  # the right values of a wrong cell that has several
    share: Share | None = None  # a split that does not add up

    @property
    def wrong_rows(self) -> Array:
        return np.asarray(self.wrong.reshape(len(self.wrong), -1).any(axis=1))


def equal(left: Array, right: Array) -> Array:
    """Any NaN equals any NaN, and the two zeros are equal."""
    result: Array = (left == right) | ((left != left) & (right != right))
    return result


def identical(left: Array, right: Array) -> Array:
    """As `equal`, but the two zeros differ."""
    if left.dtype.kind in "biu":
        return equal(left, right)
    if left.dtype.kind == "c":
        parts: Array = identical(left.real, right.real) & identical(left.imag, right.imag)
        return parts
    result: Array = equal(left, right) & ((np.signbit(left) == np.signbit(right)) | (left != left))
    return result


def within(actual: Array, exact: Array, slack: Array) -> Array:
    result: Array = equal(actual, exact) | (np.abs(actual - exact) <= slack) | np.isinf(slack)
    return result


def slack_about(rounded: Array, exact: Array, slack: Array) -> Array:
    """A bound about `exact`, restated about the value that is shown."""
    return np.where((slack > 0) & np.isfinite(slack) & np.isfinite(exact), slack + np.abs(rounded - exact), slack)
