"""Measuring the features of a kernel's case."""

from math import prod

import numpy as np

from xcheck.generate.features import has_two_long_axes
from xcheck.generate.sizes import Sizes
from xcheck.kernels.contents import LARGE_VALUE
from xcheck.kernels.signature import Signature, sizes_of
from xcheck.spec.case import COTANGENT, PARTS, VIEWS, Case
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import Array
from xcheck.spec.vocabulary import CONTENTION, GROUPS, LONG_AXIS, SIZES, Features, lacking, with_implied

_MOST_READ = 2**14  # values of one operand. The generator repeats itself after fewer.
_OF_ROLES = {
    "indices": "duplicate_index contention all_equal_index sorted_index unsorted_index first_index last_index",
    "offsets": "several_segments long_segment empty_segment empty_last_segment",
    "mask": "all_true_mask all_false_mask",
    "values": "full_width large_value zero negative_value all_negative",
}


def part_of(signature: Signature, name: str) -> str:
    """What features call an operand."""
    if name in PARTS:
        return name
    return {"values": "data", "mask": "mask"}.get(signature.operands[name].role, "indices")


def impossible_features(signature: Signature) -> Features:
    possible = [name for role, names in _OF_ROLES.items() if signature.having(role) for name in names.split()]
    if all(signature.indices(name).unique is True for name in signature.having("indices")):
        possible = [name for name in possible if name not in ("duplicate_index", "contention", "all_equal_index")]
    if any(signature.indices(name).padding is not None for name in signature.having("indices")):
        possible.append("padding_index")
    possible += [f"{part_of(signature, name)}_{view}" for name in (*signature.operands, COTANGENT) for view in VIEWS]
    return lacking([*possible, *GROUPS["sizes"], "empty", "length_one", "second_backward"])


def constant_features(signature: Signature) -> Features:
    """Those of the least case that is not empty."""
    least = {name: next(filter(None, signature.named.listed.get(name, ())), 1) for name in signature.names}
    return with_implied(_of_sizes(signature, least))


def _of_sizes(signature: Signature, sizes: Sizes) -> list[str]:
    shapes = list(signature.named.of(sizes).values())
    largest = max(*map(prod, shapes), *sizes.values(), 0)
    long_axes = {name for name, size in sizes.items() if size >= LONG_AXIS}
    holds = {
        "empty": not all(map(prod, shapes)),
        "two_long_axes": largest >= LONG_AXIS**2 and (len(long_axes) > 1 or any(map(has_two_long_axes, shapes))),
        "padding_set": any(signature.indices(name).padding is not None for name in signature.having("indices")),
    }
    return [*(f"size>={size}" for size in SIZES if largest >= size), *filter(holds.__getitem__, holds)]


def measure(signature: Signature, case: Case) -> list[str]:
    dtype, index_dtype = signature.dtypes_of(case)
    sizes = sizes_of(case)
    names = [f"dtype={dtype}", f"index_dtype={index_dtype}", *_of_sizes(signature, sizes)]
    names += ["length_one"] * (1 in sizes.values()) + [f"offset>=2^{case.huge}"] * bool(case.huge)
    names += [f"{part_of(signature, name)}_{view}" for name, view in case.views.items()]
    names += [case.derivative] if case.derivative else []
    holding: list[dict[str, object]] = []
    for name, operand in signature.operands.items():
        array = case.operands[name].ravel()
        if operand.role == "indices":
            holding.append(_of_indices(array, signature.bounds[name].of(sizes), signature.indices(name).padding))
        elif operand.role == "offsets":
            holding.append(_of_lengths(np.diff(array.astype(np.int64))))
        elif array.size and operand.role == "mask":
            holding.append({"all_true_mask": array.all(), "all_false_mask": not array.any()})
        elif array.size:
            holding.append(_of_values(in_plain_numpy(array[:_MOST_READ]).astype(np.float32, copy=False)))
    return names + [name for features in holding for name, holds in features.items() if holds]


def _of_indices(flat: Array, bound: int, padding: int | None) -> dict[str, object]:
    flat = flat.astype(np.int64)
    real = flat if padding is None else flat[flat != padding]
    if not real.size:
        return {"padding_index": flat.size}
    ordered, steps = np.sort(real), np.diff(real)
    return {
        "padding_index": real.size < flat.size,
        "duplicate_index": (ordered[1:] == ordered[:-1]).any(),
        "contention": real.size >= CONTENTION and (ordered[CONTENTION - 1 :] == ordered[: 1 - CONTENTION]).any(),
        "all_equal_index": steps.size and not steps.any(),
        "sorted_index": steps.any() and steps.min() >= 0,
        "unsorted_index": (steps < 0).any(),
        "first_index": ordered[0] == 0,
        "last_index": ordered[-1] == bound - 1,
    }


def _of_lengths(lengths: Array) -> dict[str, object]:
    return {
        "several_segments": lengths.size > 1,
        "long_segment": (lengths > 1).any(),
        "empty_segment": not lengths.all(),
        "empty_last_segment": not lengths[-1:].all(),
    }


def _of_values(values: Array) -> dict[str, object]:
    least, most = values.min(), values.max()
    return {
        "full_width": (values != np.rint(values)).any(),
        "large_value": max(most, -least) > LARGE_VALUE,
        "zero": not values.all(),
        "negative_value": least < 0,
        "all_negative": most < 0,
    }
