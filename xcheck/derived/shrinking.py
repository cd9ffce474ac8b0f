"""Candidates for a simpler case of a derived op. Whoever shrinks decides which to keep."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TypeAlias

import numpy as np

from xcheck.derived.cases import out_shape_of
from xcheck.derived.op import BEFORE_AXIS, changed, op_of
from xcheck.generate.plainer import parts_of_array, plainer_dtypes, plainer_passes, plainer_values, resized, selections
from xcheck.generate.space import Domain
from xcheck.oracle.flow import as_int64
from xcheck.spec.case import COTANGENT, Case
from xcheck.spec.checks import TooLarge
from xcheck.spec.dtypes import Array
from xcheck.spec.ops import CHOICES

Move: TypeAlias = Callable[[Case, Domain], Iterator[Case]]


def _refitting(move: Move) -> Move:
    """`move`, with the other operands and the cotangent made to suit each of its candidates."""

    def refitted(case: Case, domain: Domain) -> Iterator[Case]:
        is_valid = out_shape_of(case.batch) is not None
        for candidate in move(case, domain):
            if candidate.data.ndim:
                with suppress(TooLarge):  # a plainer key can select far more
                    refits = op_of(case).refits(candidate)
                    kept = (one for one in refits if out_shape_of(one.batch) is not None or not is_valid)
                    yield from map(with_fitting_cotangent, kept)

    return refitted


def with_fitting_cotangent(case: Case) -> Case:
    if case.cotangent is None or (shape := out_shape_of(case.batch)) is None or shape == case.cotangent.shape:
        return case
    return changed(case, **{COTANGENT: resized(case.cotangent, shape)})


def _own(case: Case, domain: Domain) -> Iterator[Case]:
    return op_of(case).simpler(case)


def _labelled(case: Case) -> dict[Hashable, dict[str, int]]:
    """For each label, the axis that has it in each operand."""
    found: dict[Hashable, dict[str, int]] = {}
    for name, labels in op_of(case).axes(case).items():
        for axis, label in enumerate(labels[: case.operands[name].ndim]):
            found.setdefault(label, {})[name] = axis
    return found


def _ranks(case: Case, domain: Domain) -> Iterator[Case]:
    for label, axes in _labelled(case).items():
        if all(case.operands[name].shape[axis] for name, axis in axes.items()):
            attrs = dict(case.attrs)
            if "axis" in attrs:
                is_before = isinstance(label, tuple) and label[0] == BEFORE_AXIS
                attrs["axis"] += int(not is_before) if attrs["axis"] < 0 else -is_before
            arrays = {name: np.asarray(case.operands[name].take(0, axis)) for name, axis in axes.items()}
            yield changed(case, attrs, **arrays)


def _lengths(case: Case, domain: Domain) -> Iterator[Case]:
    for axes in _labelled(case).values():
        length = max(case.operands[name].shape[axis] for name, axis in axes.items())
        for kept in selections(length):
            yield changed(case, **{name: _selected(case.operands[name], axis, kept) for name, axis in axes.items()})


def _selected(array: Array, axis: int, kept: Array) -> Array:
    if not array.shape[axis]:
        shape = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
        return np.full(shape, array.dtype.kind != "i", array.dtype)
    return array if array.shape[axis] == 1 else array.take(kept[kept < array.shape[axis]], axis)


def _single_operands(case: Case, domain: Domain) -> Iterator[Case]:
    """For what the labels do not reach: broadcasting, and invalid shapes."""
    for name in case.program.roles:
        array = case.operands[name]
        if name == "mask" and array.ndim <= case.data.ndim:
            yield changed(case, mask=np.resize(array, case.data.shape))
        for axis, length in enumerate(array.shape):
            for shorter in sorted({1, 2, length // 2, length - 1} & set(range(1, length))):
                yield changed(case, **{name: array.take(range(shorter), axis)})
            if length == 1:
                yield changed(case, **{name: array.squeeze(axis)})


def _settings(case: Case, domain: Domain) -> Iterator[Case]:
    op = op_of(case)
    if case.attrs.get("axis", 0) < 0:
        yield changed(case, case.attrs | {"axis": case.attrs["axis"] + case.data.ndim})
    for variant in domain.variants if out_shape_of(case.batch) is not None else ():
        settings = {name: value for name, value in variant.items() if name in CHOICES}
        if own := op.respelled(case, {name: settings[name] for name in op.conventions}):
            yield changed(own, own.attrs | settings)


def _selectors(case: Case, domain: Domain) -> Iterator[Case]:
    """Plainer indices and masks."""
    for name in case.program.having("indices", "mask", "offsets"):
        array = case.operands[name]
        steps = np.arange(array.size).reshape(array.shape)
        bounds = [length * sign - (sign < 0) for length in case.data.shape for sign in (1, -1)]
        plain = [steps * 0, steps * 0 + 1, steps, steps == 0]
        if array.dtype != bool:
            wide = as_int64(array)  # a bound may not fit a narrow dtype
            plain += [abs(array), *(np.where(wide * np.sign(one) > abs(one), one, wide) for one in bounds)]
        for part, values in product([slice(None), *parts_of_array(array.size)], plain):
            candidate = array.copy()
            candidate.reshape(-1)[part] = np.ravel(values)[part]
            yield replace(case, operands=case.operands | {name: candidate})


MOVES: tuple[Move, ...] = (
    plainer_passes,
    *map(_refitting, (_own, _ranks, _lengths, _single_operands, _settings)),
    plainer_dtypes,
    plainer_values,
    _refitting(_selectors),
)
