"""The fixed, tiny inputs that every API of an op gets, so that their behaviours can be set side by side."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from xcheck.generate.space import ANY, Space
from xcheck.oracle.flow import Behaviour, Reading, lower
from xcheck.oracle.values import reduces, result
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.dtypes import DTYPES, INDEX_DTYPES, VALUE_DTYPES, Array
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.geometry import TUPLE_AXIS, Axes, Skeleton
from xcheck.spec.probe import ACCEPTS, BAD_AXIS, BEFORE_START, NEGATIVE, PAST_END, Probe
from xcheck.spec.program import Attrs

LENGTH = 3  # of the indexed axis
# Each tells wrapping from clamping on an axis of length 3. The far ones tell a checked access from a lucky one.
_INDEX_TOPICS = {NEGATIVE: (-1, -2), PAST_END: (4, 3, 10**9), BEFORE_START: (-5, -(10**9) - 1)}
_BEHAVIOURS: tuple[Behaviour, ...] = ("wraps", "clamps", "drops", "fills")
# The data is 10, 20, ... 60. An update must change whichever cell it lands on, or it would seem to be dropped.
_UPDATES = {"max": (75, 66), "min": (5, 8)}
_PLAIN_UPDATES = (27, 18)
_COTANGENT = 2


def index_probes(space: Space) -> Iterator[Probe]:
    """Negative and out-of-bounds indices, in the API's default mode."""
    for topic, values in _INDEX_TOPICS.items():
        for position, value in enumerate(values):
            # Beside other rows, an unchecked access lands on a neighbour and gives itself away.
            case = _case(space, [value], rank=1 + position % 2) or _case(space, [value])
            if case and case.index_dtype.lowest <= value:
                yield Probe(topic, case, {name: _result(case, Reading(name, name)) for name in _BEHAVIOURS})


def other_probes(space: Space) -> Iterator[Probe]:
    if space.op.scatters and "scalar_updates" not in space.always:
        yield from _duplicate_probes(space)
        for reduce in ("max", "min"):
            yield from _extreme_probes(space, reduce)
        yield from _arithmetic_probes(space)
    yield from _dtype_probes(space)
    yield from _fit_probes(space)
    yield from _edge_probes(space)


def _duplicate_probes(space: Space) -> Iterator[Probe]:
    def winners(case: FormulaCase) -> dict[str, Array]:
        last = case.changed(attrs=case.attrs | {"reduce": "assign"})
        return {"last wins": _result(last), "first wins": _result(_updated(last, _PLAIN_UPDATES[::-1]))}

    if space.fixed_data == 0 and (case := _case(space, [1, 1])) and case.reduce in ("assign", "add"):
        added = _result(case.changed(attrs=case.attrs | {"reduce": "add"}))
        yield Probe("duplicates into zeros", case, winners(case) | {"adds up": added})
    if case := _case(space, [1, 1], reduce="assign"):
        yield Probe("duplicates under assignment", case, winners(case))
        shares = {"every writer": (1, 1), "last writer only": (0, 1), "first writer only": (1, 0)}
        yield from _gradient_probe("gradient of duplicates under assignment", case, space, shares)


def _extreme_probes(space: Space, reduce: str) -> Iterator[Probe]:
    if not (case := _case(space, [1, 1], reduce=reduce)) or not case.dtype.inexact:
        return
    best = _UPDATES[reduce][0]
    tie = _updated(case, (best, best))
    for updates in ((best, np.nan), (np.nan, best)):
        nan = _updated(case, updates)
        yield Probe(f"NaN update under {reduce}", nan, {"wins": _result(nan), "loses": _result(tie)})
    if space.fixed_data is None and case.attrs["include_self"]:
        nan = _targeting(case, np.nan)
        yield Probe(f"NaN data under {reduce}", nan, {"wins": _result(nan), "loses": _result(case)})
        for zero in (-0.0, 0.0):
            kept = {"keeps the data": zero, "takes the update": -zero, "gives +0": 0.0, "gives -0": -0.0}
            outcomes = {name: _targeting(case, value).data for name, value in kept.items()}
            zeros = _targeting(_updated(case, (-zero, -zero)), zero)
            yield Probe(f"-0 against +0 under {reduce}", zeros, outcomes, signed_zeros=True)
    shares = {"split evenly": (0.5, 0.5), "all to each": (1, 1), "all to the last": (0, 1), "all to the first": (1, 0)}
    yield from _gradient_probe(f"gradient of a tie under {reduce}", tie, space, shares)


def _arithmetic_probes(space: Space) -> Iterator[Probe]:
    if case := _case(space, [1, 1], dtype="int32", reduce="mean"):
        case = _updated(case, (-50, -31))
        true = _result(case.changed(data=case.data.astype(float), updates=np.asarray(case.updates, float)))
        yield Probe("integer mean", case, {"floors": np.floor(true), "truncates": np.trunc(true), "true mean": true})
    for dtype in ("float16", "bfloat16"):
        if case := _case(space, [1, 1, 1], dtype=dtype, reduce="add"):
            large = 2 ** DTYPES[dtype].precision  # adding 1 does not change it, but adding 2 does
            case = _targeting(_updated(case, (large, 1, 1)), 0)
            outcomes = {"keeps them": _result(case), "loses them": _result(_updated(case, (large, 0, 0)))}
            yield Probe(f"small terms of a {dtype} sum", case, outcomes)


def _dtype_probes(space: Space) -> Iterator[Probe]:
    for dtype in VALUE_DTYPES:
        if case := _case(space, [2], dtype=dtype):
            yield Probe(f"{dtype} values", case, {ACCEPTS: _result(case)})
    if case := _case(space, [2]):
        for dtype in filter(space.index_dtypes.__contains__, INDEX_DTYPES):
            yield Probe(f"{dtype} indices", case.changed(indices=case.indices.astype(dtype)), {ACCEPTS: _result(case)})


def _fit_probes(space: Space) -> Iterator[Probe]:
    if (case := _case(space, [2], rank=2)) and "index_fit" in case.attrs:
        one = {name: array[(slice(1),) * array.ndim] for name, array in case.operands.items() if name != "data"}
        fits = {"uses the corner": {"index_fit": "corner"}, "broadcasts": {"index_fit": "broadcast"}}
        yield _fit_probe("index of length 1 off the axis", case.with_operands(one), fits)
        if not space.op.scatters:
            lane = np.take(case.data, [0], axis=1 - case.geometry.skeleton.axis)
            yield _fit_probe("data of length 1 off the axis", case.changed(data=lane), fits)
    if (case := _case(space, [2, 0])) and case.updates is not None and case.updates.ndim == 1:
        longer = case.changed(updates=np.append(case.updates, case.updates[:1] * 2))
        yield _fit_probe("more updates than indices", longer, {"ignores the rest": {"updates_fit": "corner"}})
        single = case.changed(updates=case.updates[:1])
        yield _fit_probe("one update for two indices", single, {"broadcasts": {"updates_fit": "broadcast"}})


def _edge_probes(space: Space) -> Iterator[Probe]:
    if space.variants[0].get("axis") == ANY:
        if case := _case(space, [2], rank=2):
            case = case.changed(attrs=case.attrs | {"axis": case.attrs["axis"] - 2})
            yield Probe("negative axis", case, {ACCEPTS: _result(case)})
        if case := _case(space, [0]):
            yield Probe(BAD_AXIS, case.changed(attrs=case.attrs | {"axis": -case.data.ndim - 1}), {})
    if case := _case(space, []):
        yield Probe("empty indices", case, {ACCEPTS: _result(case)})
    if case := _case(space, [0], length=0):
        outcomes: dict[str, Array] = {name: _result(case, Reading(name, name)) for name in _BEHAVIOURS[2:]}
        yield Probe("index into an empty axis", case, outcomes)


def _fit_probe(topic: str, case: FormulaCase, fits: dict[str, Attrs]) -> Probe:
    """The call keeps the API's own fit; the outcomes are what each fit would give."""
    spread = {"updates_fit": "broadcast"} if case.updates is not None else {}
    outcomes = {}
    for name, attrs in fits.items():
        try:
            outcomes[name] = _result(case.changed(attrs=case.attrs | spread | attrs))
        except InvalidShapes:
            continue
    return Probe(topic, case, outcomes)


def _gradient_probe(topic: str, case: FormulaCase, space: Space, shares: dict[str, Any]) -> Iterator[Probe]:
    """`shares` names the ways in which two updates of one cell may share its cotangent."""
    if "updates" in space.differentiable and "backward" in space.derivatives and case.dtype.inexact:
        outcomes = {
            name: _updated(case, np.multiply(share, _COTANGENT)).operands["updates"] for name, share in shares.items()
        }
        cotangent = np.full(case.geometry.out_shape, _COTANGENT, case.data.dtype)
        tracked = case.changed(cotangent=cotangent, derivative="backward", wrt=space.differentiable)
        yield Probe(topic, tracked, outcomes, "updates")


def _case(
    space: Space, index: list[int], rank: int = 0, dtype: str = "", length: int = LENGTH, **wanted: Any
) -> FormulaCase | None:
    """The plainest case that the space has with these indices in each lane. Rank 0 means the lowest there is."""
    dtype = dtype or space.categories["dtype"][0]
    variant = next((one for one in space.variants if all(one.get(key) == wanted[key] for key in wanted)), None)
    if variant is None or dtype not in space.dtypes or not reduces(DTYPES[dtype], variant.get("reduce", "assign")):
        return None
    skeletons = (one for one, _ in space.skeletons(variant) if one.lookups and rank in (0, len(one.data)))
    skeleton = min(skeletons, key=_plainness, default=None)
    if skeleton is None or (not skeleton.picks and len(index) != 1):
        return None
    attrs = {name: getattr(skeleton, name) if value == ANY else value for name, value in variant.items()}
    lengths = dict.fromkeys(skeleton.data, 2) | dict.fromkeys(skeleton.lookups, length)
    lengths |= dict.fromkeys(skeleton.picks, 1) | dict.fromkeys(skeleton.picks[-1:], len(index))
    lengths[TUPLE_AXIS] = len(skeleton.lookups)

    def along_picks(values: Sequence[float], axes: Axes) -> Array:
        return _along(values, axes, skeleton.picks[-1:], [lengths[axis] for axis in axes])

    shape = [lengths[axis] for axis in skeleton.data]
    data: Array = 10 * np.arange(1, prod(shape) + 1).reshape(shape)
    if dtype == "bool":  # so that the cell which the dtype probes address stands out, before or after the call
        data = data == (10 if space.op.scatters else 30)
    data = data.astype(DTYPES[dtype].numpy)
    if space.fixed_data is not None:
        data[...] = space.fixed_value(DTYPES[dtype])
    updates = None
    if space.op.scatters:
        values = np.resize(_UPDATES.get(attrs["reduce"], _PLAIN_UPDATES), len(index)).tolist()
        scalar = "scalar_updates" in space.always
        updates = (np.array(_PLAIN_UPDATES[0]) if scalar else along_picks(values, skeleton.moved)).astype(data.dtype)
    indices = along_picks(index, skeleton.indices).astype(space.categories["index_dtype"][0])
    case = FormulaCase.of(space.op, attrs, data, indices, updates)
    return case if space.admits(case.batch) else None


def _plainness(skeleton: Skeleton) -> tuple[int, ...]:
    return len(skeleton.data), abs(len(skeleton.picks) - 1), skeleton.batch_dims, len(skeleton.lookups), -skeleton.axis


def _along(values: Sequence[float] | Array, axes: Axes, chosen: Axes, shape: Sequence[int]) -> Array:
    """`values` laid along the chosen one of `axes`, and repeated along the others."""
    return np.broadcast_to(np.reshape(values, [len(values) if axis in chosen else 1 for axis in axes]), shape)


def _updated(case: FormulaCase, values: Sequence[float] | Array) -> FormulaCase:
    """The case with these updates in each lane."""
    skeleton = case.geometry.skeleton
    updates = _along(values, skeleton.moved, skeleton.picks[-1:], case.geometry.moved_shape)
    return case.changed(updates=updates.astype(case.data.dtype))


def _targeting(case: FormulaCase, value: float) -> FormulaCase:
    """The case with this value in the cells of the data that are written to."""
    written = lower(case.batch).touched.reshape(case.data.shape)
    return case.changed(data=np.where(written, case.data.dtype.type(value), case.data))


def _result(case: FormulaCase, reading: Reading | None = None) -> Array:
    return result(lower(case.batch, reading))[0, ...]
