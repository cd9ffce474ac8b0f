"""Drawing what the operands of a kernel's case hold."""

from math import prod

import numpy as np

from xcheck.generate.sizes import Sizes
from xcheck.kernels.operands import Indices
from xcheck.kernels.signature import Signature, can_pad
from xcheck.spec.dtypes import DTYPES, Array, DType, Shape
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features

# How often a plan that has a feature switched on aims at it.
RATES = {
    **{"duplicate_index": 0.4, "contention": 0.35, "all_equal_index": 0.1, "sorted_index": 0.3},
    **{"first_index": 0.2, "last_index": 0.5, "padding_index": 0.8},
    **{"empty_segment": 0.6, "empty_last_segment": 0.3, "long_segment": 0.5, "empty": 0.1},
    **{"all_false_mask": 0.15, "all_true_mask": 0.15},
    **{"full_width": 0.7, "large_value": 0.35, "zero": 0.3, "all_negative": 0.25, "view": 0.35},
}
LARGE_VALUE = 11  # its exponential is the last that float16 holds
# Past where an exponential overflows float16, and float32; near the end of float16, and past it.
_MAGNITUDES = (30, 120, 480, 2**14, 2**17)
MOST_DRAWN = 16381  # a prime. Longer operands repeat, which is quicker and hides no wrong address.
_MOST_OF_A_TERM = 16  # with a margin. Sparse values leave so few terms that the longest sum stays exact.


def draw_operands(
    signature: Signature, sizes: Sizes, dtypes: tuple[str, str], on: Features, off: Features, rng: Rng
) -> dict[str, Array]:
    """`on` are the features to aim at, and `off` those to avoid."""
    values, operands = signature.having("values"), {}
    # Small integers keep every order of a sum exact, so that one lost term shows even in half precision.
    highest = rng.choice((2, 3, 7) if "large_value" in off or "zero" in on else (2, 3, 7, 7, 60, 2000))
    large = rng.subset(values) if "large_value" in on else []
    magnitude, sparse = rng.choice(_MAGNITUDES), rng.choice(values or [""]) if "zero" in on else ""
    is_positive = "negative_value" in off or rng.chance(0.25)  # so that a sum grows, and a narrow accumulator stalls
    sign = -1 if "all_negative" in on else int(is_positive)
    for name, shape in signature.named.of(sizes).items():
        role = signature.operands[name].role
        dtype = DTYPES[rng.choice(signature.own_dtypes.get(name) or [dtypes[role != "values"]])]
        if role == "indices":
            array = _indices(signature.indices(name), shape, signature.bounds[name].of(sizes), dtype, on, off, rng)
        elif role == "offsets":
            array = _offsets(shape[0], signature.bounds[name].of(sizes), on, off, rng)
        elif role == "mask":
            share = 0 if "all_false_mask" in on else 1 if "all_true_mask" in on else rng.choice((0.1, 0.5, 0.9))
            array = rng.arrays.random(shape) < share
        else:
            scale = magnitude if name in large else None if "full_width" in on else highest
            density = min(0.6, 2**dtype.precision / _MOST_OF_A_TERM / max(1, *sizes.values())) if name == sparse else 1
            array = draw_numbers(shape, dtype, scale, "full_width" in on, sign, density, rng)
        operands[name] = np.asarray(array, dtype.numpy)
    return operands


def draw_numbers(
    shape: Shape, dtype: DType, highest: int | None, fractions: bool, sign: int, density: float, rng: Rng
) -> Array:
    """Up to `highest` in size, or about 1. `sign` is -1 or 1, or 0 for both. Only `density` of them are not zero."""
    count = min(prod(shape), MOST_DRAWN)
    draws = rng.arrays.random(count)
    numbers: Array
    if dtype.kind == "bool":
        numbers = draws < 0.5
    elif highest is None and dtype.inexact:
        numbers = np.abs(rng.arrays.standard_normal(count)) + 2**-6
    else:
        most = min(highest or 7, dtype.highest // 4 if dtype.highest > 2**9 else dtype.highest)
        numbers = most * (1 - draws * 0.98) if fractions and dtype.inexact else np.floor(draws * most) + 1
    if dtype.lowest:
        numbers = numbers * (sign or np.where(rng.arrays.random(count) < 0.5, -1, 1))
    if density < 1:
        numbers = np.where(rng.arrays.random(count) < density, numbers, 0)
    return np.resize(numbers.astype(dtype.numpy), shape)


def _indices(operand: Indices, shape: Shape, bound: int, dtype: DType, on: Features, off: Features, rng: Rng) -> Array:
    count, reach = prod(shape), min(bound, int(dtype.highest) + 1)
    padding = operand.padding if can_pad(dtype, operand) else None
    if not count or not reach:
        return np.full(shape, padding or 0)
    if operand.unique or "duplicate_index" in off:
        flat = _distinct(count, shape[-1] if operand.unique == "rows" and shape else count, reach, on, rng)
    else:
        flat = _with_duplicates(count, reach, on, rng)
    if "sorted_index" in on and operand.unique != "rows":
        runs = np.array_split(flat, rng.choice((1, 1, 2, 4)))
        flat = np.concatenate([np.sort(run) for run in runs])
    if padding is not None:
        is_padding = flat >= reach
        if "padding_index" in on:
            at_the_end = np.arange(count) >= rng.randrange(count)
            is_padding |= rng.choice((at_the_end, rng.some((count,), 0.3), rng.some((count,), rng.choice((0, 1)))))
        flat = np.where(is_padding, padding, flat)
    return (np.sort(flat) if operand.sorted else flat).reshape(shape)


def _distinct(count: int, lane: int, reach: int, on: Features, rng: Rng) -> Array:
    """Those of one lane differ. If there are too few rows, some are past the end, for padding to replace."""
    if lane < count:
        starts, steps = rng.below(reach, (count // lane, 1)), rng.arrays.choice(max(reach, lane), lane, replace=False)
        return np.ravel(np.where(steps < reach, (starts + steps) % reach, steps))
    if lane <= reach and rng.chance(0.2):  # one run of neighbours, as a fresh sequence gets
        return rng.randint(0, reach - lane) + np.arange(lane)
    flat = rng.arrays.choice(max(reach, lane), lane, replace=False)
    for feature, end in (("first_index", 0), ("last_index", reach - 1)):
        if feature in on and end not in flat:
            flat[rng.randrange(lane)] = end
    return flat


def _with_duplicates(count: int, reach: int, on: Features, rng: Rng) -> Array:
    flat = rng.below(reach, (count,))
    if "all_equal_index" in on:
        return np.full(count, flat[0])
    if "contention" in on:  # a few hot rows
        flat = np.where(rng.arrays.random(count) < 0.8, flat[rng.below(min(count, rng.randint(1, 3)), (count,))], flat)
    elif "duplicate_index" in on:
        flat = (
            np.repeat(flat, 1 + rng.below(4, (count,)))[:count] if rng.chance(0.5) else flat[rng.below(count, (count,))]
        )
    for feature, end in (("first_index", 0), ("last_index", reach - 1)):
        if feature in on:
            flat[rng.randrange(count)] = end
    return flat


def _offsets(length: int, items: int, on: Features, off: Features, rng: Rng) -> Array:
    bags = length - 1
    if bags < 1:
        return np.zeros(length)
    weights = rng.arrays.exponential(1, bags) if rng.chance(0.8) else np.ones(bags)
    is_filled = np.ones(bags, bool)
    if "empty_segment" in on:
        is_filled = ~rng.some((bags,), rng.choice((0, 0.3, 0.8)))
    if "empty_last_segment" in on:
        is_filled[-rng.randint(1, 2) :] = False
    if not is_filled.any():
        is_filled[rng.randrange(max(1, bags - 1))] = True
    if "long_segment" in on:
        weights[rng.choice(np.flatnonzero(is_filled).tolist())] = rng.choice((4, 100)) * weights.sum()
    least = is_filled * (items >= is_filled.sum())
    weights = weights * is_filled
    lengths = least + rng.arrays.multinomial(items - least.sum(), weights / weights.sum())
    return np.concatenate([[0], np.cumsum(lengths)])
