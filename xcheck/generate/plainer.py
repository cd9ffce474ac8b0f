"""Candidates for a simpler case that serve every op: fewer passes, plainer dtypes and plainer values."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

import numpy as np

from xcheck.generate.space import Domain
from xcheck.oracle.values import is_defined
from xcheck.spec.case import COTANGENT, Case
from xcheck.spec.dtypes import DTYPES, Array, DType, Shape
from xcheck.spec.vocabulary import CATEGORIES, HUGE_POWERS, SIZES

AnyCase = TypeVar("AnyCase", bound=Case)
FEW = 12  # up to this many elements are worth trying one at a time
_PERIOD = 7  # of the pattern that stands in for many values


def complexity(case: Case) -> tuple[Any, ...]:
    """Orders cases that have equally many features."""
    settings = case.attrs | {"dtype": case.dtype.name, "index_dtype": case.index_dtype.name}
    arrays, selectors = case.operands, case.program.having("indices", "mask", "offsets")
    numbers = np.concatenate(
        [one.astype(np.complex128).ravel() for name, one in arrays.items() if name not in selectors]
    )
    numbers = numbers[np.isfinite(numbers)]
    key = case.attrs.get("key", "")
    return (
        sum(CATEGORIES[name].index(value) for name, value in settings.items() if name in CATEGORIES),
        sum(array.size for array in arrays.values()),
        sum(array.ndim + sum(array.shape) for array in arrays.values()),
        (len(key), key),
        sum(np.abs(arrays[name].astype(np.float64)).sum() for name in selectors),
        np.count_nonzero(numbers != numbers.round()),
        _repeats(case),
        np.log1p(np.abs(numbers.real)).sum() + np.log1p(np.abs(numbers.imag)).sum() + (numbers.real < 0).sum(),
    )


def _repeats(case: Case) -> int:
    """A reader follows a small case best when its values differ, and none is the neutral 1."""
    arrays = [case.operands[name] for name in case.program.having("values")]
    values = [value for array in arrays if array.size <= FEW for value in array.flat]
    return len(values) - len(set(values) - {1})


def plainer_passes(case: AnyCase, domain: Domain) -> Iterator[AnyCase]:
    if case.derivative:
        yield case.forward_only()
        if case.cotangent is not None:
            yield replace(case, derivative="backward")
        yield replace(case, wrt=tuple(name for name in domain.differentiable if name in case.operands))
    if case.huge:
        yield from (replace(case, huge=power) for power in (0, *HUGE_POWERS) if power < case.huge)
    if case.views:
        yield replace(case, views={})
    for dropped in case.views if len(case.views) > 1 else ():
        yield replace(case, views={name: view for name, view in case.views.items() if name != dropped})


def plainer_dtypes(case: AnyCase, domain: Domain) -> Iterator[AnyCase]:
    for name in domain.categories["index_dtype"]:
        other = with_index_dtype(case, DTYPES[name])
        if all(
            np.array_equal(other.operands[one].astype(np.float64), case.operands[one].astype(np.float64))
            for one in case.program.having("indices", "offsets")
        ):
            yield other
    for name in domain.categories["dtype"]:
        dtype = DTYPES[name]
        if is_defined(case.attrs, dtype) and (dtype.inexact or not case.derivative):
            cast = retyped(case, dtype, domain)
            yield cast
            yield cast.with_operands({key: pattern_for(key, one) for key, one in free_values(cast, domain).items()})


def with_index_dtype(case: AnyCase, dtype: DType) -> AnyCase:
    names = case.program.having("indices", "offsets")
    return case.with_operands({name: case.operands[name].astype(dtype.numpy) for name in names})


def free_values(case: Case, domain: Domain) -> dict[str, Array]:
    """The operands of values, and the cotangent, but for data that is fixed."""
    names = [
        name for name in (*case.program.having("values"), COTANGENT) if name != "data" or domain.fixed_data is None
    ]
    return {name: case.operands[name] for name in names if name in case.operands}


def retyped(case: AnyCase, dtype: DType, domain: Domain) -> AnyCase:
    arrays = {
        name: (array if dtype.kind == "complex" else array.real).astype(dtype.numpy)
        for name, array in free_values(case, domain).items()
    }
    if domain.fixed_data is not None:
        arrays["data"] = np.full(case.data.shape, domain.fixed_value(dtype), dtype.numpy)
    return case.with_operands(arrays)


def resized(array: Array, shape: Shape) -> Array:
    """Its elements, repeated or cut off. An empty array gives ones."""
    return np.resize(array if array.size else np.ones(1, array.dtype), shape)


def selections(length: int) -> Iterator[Array]:
    """Subsets of an axis, the boldest first. An empty axis may grow instead."""
    positions = np.arange(length)
    if length == 0:
        yield np.arange(1)
    if length < 2:
        return
    yield from (positions[:1], positions[-1:], positions[:2], positions[: length // 2], positions[length // 2 :])
    if length <= FEW:
        yield from (np.delete(positions, position) for position in reversed(range(length)))
        return
    yield from (positions[: size + more] for size in SIZES for more in (0, 1) if size + more < length)
    yield from (positions[::2], positions[1::2])
    for quarter in np.array_split(positions, 4)[::-1]:
        yield np.delete(positions, quarter)
    yield from (positions[: length - (length >> bits)] for bits in (3, 4, 6) if length >> bits)
    yield from (positions[:-1], positions[1:])


def parts_of_array(size: int) -> list[slice]:
    """Single elements of a small array; halves of a large one."""
    return [slice(at, at + 1) for at in range(size)] if size <= FEW else [slice(size // 2), slice(size // 2, size)]


def pattern_for(name: str, like: Array) -> Array:
    """Small numbers that differ from their neighbours, and from those of the other operand."""
    steps = np.arange(like.size).reshape(like.shape)
    pattern = (
        np.zeros_like(steps)
        if name == "indices"
        else steps % _PERIOD + (_PERIOD + 2 if name in ("updates", "weights") else 2)
    )
    return _typed(pattern, like)


def _typed(numbers: Array, like: Array) -> Array:
    # A zero imaginary part would hide a missing conjugate.
    return np.asarray(numbers * (1 + 1j) if like.dtype.kind == "c" else numbers).astype(like.dtype)


def plainer_values(case: AnyCase, domain: Domain) -> Iterator[AnyCase]:
    arrays = free_values(case, domain)
    yield case.with_operands({name: pattern_for(name, array) for name, array in arrays.items()})
    for name, array in arrays.items():
        if name == "cotangent" or array.size > FEW:
            yield case.with_operands({name: np.ones_like(array)})
        if name == "cotangent":
            yield case.with_operands({name: -np.ones_like(array)})
        yield case.with_operands({name: pattern_for(name, array)})
    yield from _renamed_values(case, {name: array for name, array in arrays.items() if name != "cotangent"})
    for name, array in arrays.items():
        pattern = pattern_for(name, array).ravel()
        flat = array.ravel()
        kinds = [flat != flat, np.isinf(flat), flat == 0, flat.real < 0] if array.size > 1 else []
        for part, plain in product(
            [*kinds, *parts_of_array(array.size)], (pattern, np.ones_like(pattern), flat + flat.dtype.type(0))
        ):
            changed = flat.copy()
            changed[part] = plain[part]
            yield case.with_operands({name: changed.reshape(array.shape)})


def _renamed_values(case: AnyCase, arrays: dict[str, Array]) -> Iterator[AnyCase]:
    """Small integers in place of the ordinary values, with the same order and the same ties."""
    if not arrays or case.dtype.kind == "bool":
        return
    wide = {name: case.dtype.widen(array) for name, array in arrays.items()}
    everything = np.concatenate([array.ravel() for array in wide.values()])
    distinct = np.unique(everything[np.isfinite(everything) & (everything != 0)])
    for first in (2, -np.count_nonzero(distinct.real < 0)):
        renamed = {}
        for name, array in wide.items():
            rank = np.searchsorted(distinct, array) + first
            ordinary = np.isfinite(array) & (array != 0)
            renamed[name] = np.where(ordinary, _typed(rank + (rank >= 0) * (first <= 0), arrays[name]), arrays[name])
        yield case.with_operands(renamed)
