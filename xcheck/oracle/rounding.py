"""Proven error bounds for sums and products taken in any order, in any accumulator at least as wide as the dtype.

Each rounding errs by less than one unit in the last place, whatever its direction, so k roundings scale a term by at
most (1 + ulp)^k. An infinite bound marks a result that the spec leaves open: some order overflows or underflows.
"""

import numpy as np

from xcheck.spec.dtypes import Array, DType

COMPLEX_ROUNDINGS = 3  # a complex product errs by less than sqrt(5) real roundings


def roundings_of_a_product(dtype: DType) -> float:
    return COMPLEX_ROUNDINGS if dtype.kind == "complex" else 1.0


def group_sum(terms: Array, group: Array, groups: int) -> Array:
    if terms.dtype.kind == "c":
        parts = [group_sum(part, group, groups) for part in (terms.real, terms.imag)]
        return np.stack(parts, axis=-1).view(np.complex128).ravel()
    return np.bincount(group, terms, groups).astype(np.float64, copy=False)


def group_reduce(ufunc: np.ufunc, start: complex, terms: Array, group: Array, groups: int) -> Array:
    result = np.full(groups, start, terms.dtype)
    ufunc.at(result, group, terms)
    return result


def sum_slack(terms: Array, group: Array, groups: int, dtype: DType, roundings: Array | None = None) -> Array:
    """The bound for each group's sum. `roundings` says how often each term was rounded before it was added."""
    finite = np.isfinite(terms)
    sizes = np.where(finite, np.abs(terms), 0)
    total = group_sum(sizes, group, groups)
    nonzero = group_sum(sizes != 0, group, groups)
    before = np.zeros(groups) if roundings is None else group_reduce(np.maximum, 0, roundings, group, groups)
    # Multiples of one power of two add up exactly for as long as the sum of their sizes fits the significand.
    quantum = group_reduce(np.minimum, np.inf, _lowest_bit(np.where(finite, terms, 0)), group, groups)
    exact = (before == 0) & ((nonzero < 2) | (total < quantum * 2.0**dtype.precision))
    relative = growth(np.where(nonzero > 1, nonzero, 0) + before, dtype)
    underflow = np.where(before > 0, nonzero * dtype.tiny * _ulp(dtype), 0)
    slack = np.where(exact | (total == 0), 0, relative * total + underflow)
    unsafe = (sizes != 0) & (sizes < dtype.tiny)
    if dtype.kind == "complex":
        unsafe |= ~finite
    overflows = (nonzero > 1) & (total + np.minimum(slack, total) > dtype.highest)
    bound: Array = np.where(overflows | (group_sum(unsafe, group, groups) > 0), np.inf, slack)
    return bound


def product_roundings(factors: Array, group: Array, groups: int, dtype: DType) -> Array:
    """How many roundings each group's product can suffer."""
    regular = np.isfinite(factors) & (factors != 0)
    if dtype.kind == "complex":
        return COMPLEX_ROUNDINGS * group_sum(regular, group, groups)
    # The product of the factors' odd parts is the significand of the product.
    odd_bits = np.log2(np.where(regular, np.abs(factors) / _lowest_bit(np.where(regular, factors, 1)), 1))
    exact = group_sum(odd_bits, group, groups) < dtype.precision - 1e-6
    return np.where(exact, 0, group_sum(odd_bits > 0, group, groups))


def product_is_unsafe(factors: Array, group: Array, groups: int, dtype: DType, scale: Array | None = None) -> Array:
    """Whether some subset of a group's factors, and its `scale`, leaves the normal range."""

    def exponents(values: Array) -> Array:
        result: Array = np.log2(np.where(np.isfinite(values) & (values != 0), np.abs(values), 1))
        return result

    extra = np.zeros(groups) if scale is None else exponents(scale)
    up = group_sum(np.maximum(exponents(factors), 0), group, groups) + np.maximum(extra, 0)
    down = group_sum(np.minimum(exponents(factors), 0), group, groups) + np.minimum(extra, 0)
    # Complex division squares the divisor's parts.
    room = 0.5 if dtype.kind == "complex" and scale is not None else 1
    unsafe: Array = (up > room * np.log2(dtype.highest) - 1) | (down < room * np.log2(dtype.tiny) + 1)
    if dtype.kind == "complex":
        unsafe |= group_sum(~np.isfinite(factors), group, groups) > 0
    return unsafe


def product_slack(product: Array, factors: Array, group: Array, dtype: DType) -> Array:
    groups = len(product)
    relative = growth(product_roundings(factors, group, groups, dtype), dtype)
    slack = np.where(np.isfinite(product) & (product != 0), relative * np.abs(product), 0)
    return np.where(product_is_unsafe(factors, group, groups, dtype), np.inf, slack)


def _ulp(dtype: DType) -> float:
    return float(2.0 ** (1 - dtype.precision))


def growth(roundings: Array, dtype: DType) -> Array:
    """The relative error that so many roundings can add up to."""
    relative: Array = np.expm1(roundings * np.log1p(_ulp(dtype)))
    return relative


def _lowest_bit(values: Array) -> Array:
    """The largest power of two that each finite value is a multiple of; infinite for zero."""
    if values.dtype.kind == "c":
        lowest: Array = np.minimum(_lowest_bit(values.real), _lowest_bit(values.imag))
        return lowest
    fraction, exponent = np.frexp(values)
    significand = np.ldexp(fraction, 53).astype(np.int64)
    return np.where(values == 0, np.inf, np.ldexp((significand & -significand).astype(np.float64), exponent - 53))
