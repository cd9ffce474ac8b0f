"""Candidates for a simpler case of a kernel. They may break its signature, and their cotangent may no longer fit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from xcheck.generate.plainer import FEW, parts_of_array, pattern_for, selections
from xcheck.generate.sizes import Length, Sizes
from xcheck.kernels.signature import DIFFERENTIATED, KernelProgram, Signature, sizes_of
from xcheck.spec.case import COTANGENT, Case
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import DTYPES, Array
from xcheck.spec.vocabulary import HUGE_POWERS

_SAMPLE = 2**12  # of an operand's values, that its complexity goes by


def complexity(signature: Signature, case: Case) -> tuple[Any, ...]:
    dtype, index_dtype = signature.dtypes_of(case)
    values = [
        _sample(case.operands[name]) for name in case.operands if case.program.roles.get(name, "values") == "values"
    ]
    numbers = np.concatenate([*values, []])
    return (
        sum(case.operands[name].size for name in signature.operands) + sum(sizes_of(case).values()),
        signature.dtypes.index(dtype) + signature.index_dtypes.index(index_dtype),
        (case.derivative or "", len(case.views), len(case.wrt)),
        sum(
            np.abs(case.operands[name].astype(np.float64)).sum()
            for name in signature.having("indices", "offsets", "mask")
        ),
        np.count_nonzero(numbers != np.rint(numbers)),
        numbers.size - len(set(numbers.tolist()) - {1}) if numbers.size <= 2 * FEW else 0,
        np.log1p(np.abs(numbers)).sum() + (numbers < 0).sum(),
    )


def _sample(array: Array) -> Array:
    return in_plain_numpy(array.ravel()[:_SAMPLE]).astype(np.float64)


def plainer_settings(signature: Signature, case: Case) -> Iterator[Case]:
    if case.derivative:
        program = case.program
        assert isinstance(program, KernelProgram)
        yield replace(case.forward_only(), program=signature.program(sizes_of(case), program.returned))
        yield replace(case, derivative="backward")
        yield from (replace(case, wrt=(name,)) for name in case.wrt)
    yield from (replace(case, huge=power) for power in (0, *HUGE_POWERS) if power < case.huge)
    for dropped in case.views:
        yield replace(case, views={name: view for name, view in case.views.items() if name != dropped})
    for dtypes, roles in ((signature.dtypes, ["values"]), (signature.index_dtypes, ["indices", "offsets"])):
        for dtype, names in product(dtypes, [signature.followers(*roles)]):
            yield case.with_operands({name: case.operands[name].astype(DTYPES[dtype].numpy) for name in names})


def smaller_sizes(signature: Signature, case: Case) -> Iterator[Case]:
    sizes = sizes_of(case)
    for name in sorted(sizes, key=lambda name: -sizes[name]):
        for kept in _subsets(signature, case, name):
            yield _keeping(signature, case, name, kept)


def _subsets(signature: Signature, case: Case, name: str) -> Iterator[Array]:
    size = sizes_of(case)[name]
    if (choices := signature.named.listed.get(name)) is not None:
        count = choices.index(size)
        positions = range(count) if count <= FEW else (0, 1, count // 4, count // 2, 3 * count // 4, count - 1)
        yield from (np.arange(choices[position]) for position in positions)
        return
    for operand in signature.having("indices"):
        if name in signature.bounds[operand].factors:
            real = case.operands[operand][_is_row(signature, case, operand)].astype(np.int64)
            used = np.unique(_digits(real, signature.bounds[operand], name, sizes_of(case))[1])
            yield from [used] * (0 < used.size < size)
    powers = (np.arange(2**power + 1) for power in range(2, max(size, 1).bit_length() - 1))
    yield from (*selections(size), *powers)


def _is_row(signature: Signature, case: Case, operand: str) -> Array:
    index = case.operands[operand].astype(np.int64)
    return np.asarray((index >= 0) & (index < signature.bounds[operand].of(sizes_of(case))))


def _digits(positions: Array, length: Length, name: str, sizes: Sizes) -> tuple[Array, Array, Array, int]:
    """Positions along a product of sizes: before that size, in it and after it, and how many come after."""
    after = Length((length.factors[length.factors.index(name) + 1 :],)).of(sizes)
    rest, inner = np.divmod(positions, max(after, 1))
    before, own = np.divmod(rest, max(sizes[name], 1))
    return before, own, inner, after


def _kept_along(length: Length, name: str, kept: Array, sizes: Sizes) -> Array:
    """The positions of an axis that are left when a size keeps only these."""
    before, now = length.of(sizes), length.of(sizes | {name: len(kept)})
    if now > before:  # an empty axis grows
        return np.zeros(now, np.int64)
    if length.factors.count(name) == 1:
        return np.flatnonzero(np.isin(_digits(np.arange(before), length, name, sizes)[1], kept))
    return np.append(kept, before - 1) if length.terms == ((name,), (1,)) else np.arange(now)


def _keeping(signature: Signature, case: Case, name: str, kept: Array) -> Case:
    sizes = sizes_of(case)
    smaller, operands = sizes | {name: len(kept)}, dict(case.operands)
    for operand, shape in signature.named.shapes.items():
        array = operands[operand]
        if operand in signature.bounds and name in signature.bounds[operand].names:
            array = _renumbered(signature, case, operand, _kept_along(signature.bounds[operand], name, kept, sizes))
        for position, length in enumerate(shape):
            if name in length.names and array.size:
                array = array.take(_kept_along(length, name, kept, sizes), position)
        if not array.size:
            array = np.full(signature.named.of(smaller)[operand], operand not in signature.bounds, array.dtype)
        if signature.operands[operand].role == "offsets" and array.size:
            array = array.copy()
            array[-1], array[0] = signature.bounds[operand].of(smaller), 0
        operands[operand] = array
    assert isinstance(case.program, KernelProgram)
    program = signature.program(smaller, case.program.returned, case.attrs.get(DIFFERENTIATED))
    return replace(case, program=program, operands=operands)


def _renumbered(signature: Signature, case: Case, operand: str, kept: Array) -> Array:
    array = case.operands[operand]
    renumbered = np.searchsorted(kept, array.astype(np.int64))
    if signature.operands[operand].role == "offsets":
        return np.asarray(renumbered, array.dtype)
    is_row = _is_row(signature, case, operand)
    renumbered = np.array(np.minimum(renumbered, len(kept) - 1))
    is_lost = is_row & ~np.isin(array, kept)
    unused = np.setdiff1d(np.arange(len(kept)), renumbered[is_row & ~is_lost])
    if unused.size >= is_lost.sum():  # so that no two come to be equal
        renumbered[is_lost] = unused[: is_lost.sum()]
    return np.where(is_row, renumbered.astype(array.dtype), array)


def plainer_selectors(signature: Signature, case: Case) -> Iterator[Case]:
    for name in signature.having("indices", "offsets", "mask"):
        array, role = case.operands[name], signature.operands[name].role
        flat, bound = array.ravel(), max(1, signature.bounds[name].of(sizes_of(case)) if role != "mask" else 1)
        counting = np.arange(flat.size)
        plain = [counting % bound, 0 * counting, np.sort(flat)]
        if role != "indices":
            plain = [counting * bound // max(1, flat.size - 1)] if role == "offsets" else [0 * counting, counting >= 0]
        for part, other in product([slice(None), *parts_of_array(flat.size)], plain):
            changed = flat.copy()
            changed[part] = other[part]
            yield case.with_operands({name: changed.reshape(array.shape)})


def plainer_values(signature: Signature, case: Case) -> Iterator[Case]:
    arrays = {name: case.operands[name] for name in (*signature.having("values"), COTANGENT) if name in case.operands}
    patterns = {name: _pattern(array, number) for number, (name, array) in enumerate(arrays.items())}
    yield case.with_operands(patterns)
    for name, array in arrays.items():
        plain = in_plain_numpy(array).astype(np.float64)
        others = np.ones_like(plain), patterns[name], np.abs(plain), np.rint(plain), np.rint(plain / 2)
        yield from (case.with_operands({name: np.asarray(other).astype(array.dtype)}) for other in others)
        for part in parts_of_array(array.size) if array.size > 1 else ():
            changed = array.ravel().copy()
            changed[part] = patterns[name].ravel()[part]
            yield case.with_operands({name: changed.reshape(array.shape)})


def _pattern(like: Array, number: int) -> Array:
    """Small numbers, which differ from those of the operand before."""
    return np.asarray(pattern_for("data", np.empty(like.shape, np.int8)) + 3 * (number % 2)).astype(like.dtype)


MOVES = (smaller_sizes, plainer_settings, plainer_selectors, plainer_values)
