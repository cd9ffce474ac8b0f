"""Drawing data, updates and cotangents.

Plain values are spread widely enough that a wrong index shows, and have so few bits that every order of a sum gives
the same result.
"""

import numpy as np

from xcheck.generate.features import PLAIN_BITS
from xcheck.generate.recipe import Recipe
from xcheck.spec.dtypes import Array, DType, Shape
from xcheck.spec.rng import Rng

_STEP = 0.25  # of plain floats, so that a trip through an integer shows
_MOST_PLAIN_BITS = 10
_FACTOR_STEPS = 20
_FACTORS_PER_PRODUCT = 4


def draw_values(shape: Shape, crowd: int, recipe: Recipe, rng: Rng, fixed: float | None = None) -> Array:
    """Rows of data and updates. Up to `crowd` of them meet in one cell; `fixed` is what an API without data has."""
    dtype, on = recipe.dtype, recipe.on
    reduce = recipe.variant.get("reduce", "assign")
    if dtype.kind == "bool":
        return rng.arrays.random(shape) < (
            0.5 if crowd < 4 else 1 - 1 / crowd if reduce in ("mul", "min") else 1 / crowd
        )
    sums = reduce in ("add", "mean")
    sign = -1 if "all_negative" in on and dtype.lowest else 1 if "negative_value" in recipe.off else 0
    if "full_width" in on and not dtype.inexact:
        values = _wide_integers(shape, dtype, sign, crowd + 1 if reduce == "mean" else 1, rng)
    elif reduce == "mul":
        values = _numbers(shape, dtype, _FACTOR_STEPS, "full_width" in on, sign, rng)
    else:
        wide = "full_width" in on
        values = _numbers(shape, dtype, _steps(dtype, crowd if sums else 0), wide, sign, rng)
    if reduce == "mul" and crowd > _FACTORS_PER_PRODUCT:
        values[rng.arrays.random(shape) * crowd > _FACTORS_PER_PRODUCT] = sign or 1
    if sums:
        _thin(values, dtype, crowd, rng)
    if values.size:
        if reduce in ("min", "max") and not on.isdisjoint(("tie", "excluded_tie")):
            values = np.take_along_axis(values, rng.below(min(2, shape[1]), shape), axis=1)
            if fixed is not None:
                values[rng.some(shape, 0.5)] = fixed
        _add_specials(values, reduce, recipe, rng)
    return values


def draw_cotangent(shape: Shape, crowd: int, recipe: Recipe, rng: Rng) -> Array:
    dtype = recipe.dtype
    steps = _FACTOR_STEPS if recipe.variant.get("reduce") == "mul" else _steps(dtype, crowd)
    values = _numbers(shape, dtype, steps, "full_width_cotangent" in recipe.on, 0, rng)
    if "nonuniform_cotangent" in recipe.off:
        values[...] = values[:, :1]
    elif "full_width_cotangent" not in recipe.on:
        _thin(values, dtype, crowd, rng)
    return values


def _steps(dtype: DType, crowd: int) -> int:
    """How many different sizes plain values may have, so that `crowd` of them add up exactly."""
    room = 2**dtype.precision // (2 if dtype.kind == "complex" else 1)
    return int(max(1, min(2 ** min(PLAIN_BITS[dtype.precision], _MOST_PLAIN_BITS), room // (crowd + 1) - 1)))


def _thin(values: Array, dtype: DType, crowd: int, rng: Rng) -> None:
    """Where even the smallest values cannot add up exactly, leave most at zero: the count still has to be right."""
    room = 2**dtype.precision // 4
    if crowd > 2 * room and rng.chance(0.8):
        values[rng.arrays.random(values.shape) * crowd > room] = 0


def _numbers(shape: Shape, dtype: DType, steps: int, wide: bool, sign: int, rng: Rng) -> Array:
    """Non-zero values of up to `steps` steps. `sign` is -1 or 1, or 0 for both."""
    complex_parts = dtype.kind == "complex"
    draws = rng.arrays.random((*shape[:-1], shape[-1] * 2) if complex_parts else shape)
    if not dtype.lowest:
        sign = 1
    draws *= steps * (sign or 2)
    if not sign:
        draws -= steps
    values = np.abs(draws)
    if not wide:
        np.floor(values, out=values)
        values[values == steps] = 0  # from a draw of 0, which is to give the plainest value
    values += 1
    np.copysign(values, draws, out=values)
    if dtype.inexact:
        values *= _STEP
    return np.asarray(values.view(np.complex128) if complex_parts else values, dtype.numpy)


def _wide_integers(shape: Shape, dtype: DType, sign: int, divisor: int, rng: Rng) -> Array:
    lowest = 1 if sign > 0 or not dtype.lowest else int(dtype.lowest) // divisor
    highest = -1 if sign < 0 and dtype.lowest else max(1, int(dtype.highest) // divisor)
    values: Array = rng.arrays.integers(lowest, highest, shape, dtype.numpy, endpoint=True)
    return values


def _add_specials(values: Array, reduce: str, recipe: Recipe, rng: Rng) -> None:
    on, dtype = recipe.on, recipe.dtype
    arithmetic = reduce in ("add", "mul", "mean")
    signs = (1,) if "negative_value" in recipe.off else (-1,) if "all_negative" in on else (1, -1)
    specials: list[float] = []
    if "zero" in on:
        specials.append(0)
    if "extreme_value" in on and not (arithmetic and dtype.inexact):
        limit = (
            dtype.highest if rng.chance(0.5) or not dtype.inexact else 2.0 ** np.floor(np.log2(dtype.highest) - 1e-9)
        )
        specials += [limit if sign > 0 else -limit if dtype.inexact else dtype.lowest for sign in signs]
    if dtype.inexact:
        if "negative_zero" in on:
            specials.append(-0.0)
        # Casts may flush a subnormal, and bfloat16 reaches a framework through one.
        if "subnormal" in on and reduce == "assign" and dtype.name != "bfloat16":
            specials.append(dtype.tiny / 4)
        specials += [np.nan] * ("nan" in on)
        specials += rng.subset((np.inf, -np.inf)) if "infinity" in on else []
    for special in specials:
        # A complex number keeps its finite part, which needless arithmetic on it would turn into NaN.
        target = values.real if dtype.kind == "complex" and not np.isfinite(special) else values
        target[rng.some(values.shape, rng.choice((0, 0.15, 0.5)) / len(specials))] = special
