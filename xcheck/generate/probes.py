"""The fixed, tiny inputs that every API of an op gets, so that their behaviours can be set side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from xcheck.generate.space import ANY, Space
from xcheck.oracle.derivatives import Linearisation
from xcheck.oracle.flow import Behaviour, Reading, lower
from xcheck.oracle.values import reduces, result
from xcheck.spec.case import Case
from xcheck.spec.dtypes import DTYPES, INDEX_DTYPES, VALUE_DTYPES, Array
from xcheck.spec.geometry import TUPLE_AXIS, InvalidShapes, Skeleton
from xcheck.spec.ops import Attrs

LENGTH = 3  # of the indexed axis
NEGATIVE, PAST_END, BEFORE_START = "negative index", "index past the end", "index before the start"
# Each tells wrapping from clamping on an axis of length 3. The far ones tell a checked access from a lucky one.
_INDEX_TOPICS = {NEGATIVE: (-1, -2), PAST_END: (4, 3, 10**9), BEFORE_START: (-5, -(10**9) - 1)}
_BEHAVIOURS: tuple[Behaviour, ...] = ("wraps", "clamps", "drops", "fills")
ACCEPTS = "accepts"


@dataclass(frozen=True)
class Probe:
    """`outcomes` names the results that have a name. Probes of one topic must agree for it to get one."""

    topic: str
    case: Case
    outcomes: dict[str, Array]
    output: str = "out"  # or the operand whose gradient is looked at


def index_probes(space: Space) -> Iterator[Probe]:
    """Negative and outside indices, in the API's default mode."""
    for topic, values in _INDEX_TOPICS.items():
        for position, value in enumerate(values):
            # Beside other rows, an unchecked access lands on a neighbour and gives itself away.
            case = _case(space, [value], rank=1 + position % 2) or _case(space, [value])
            if case and case.index_dtype.lowest <= value:
                yield Probe(topic, case, {name: _result(case, Reading(name, name)) for name in _BEHAVIOURS})


def other_probes(space: Space) -> Iterator[Probe]:
    yield from _reduction_probes(space)
    yield from _dtype_probes(space)
    yield from _shape_probes(space)


def _reduction_probes(space: Space) -> Iterator[Probe]:
    if not space.op.scatters or "scalar_updates" in space.always:
        return
    if case := _case(space, [1, 1], reduce="assign"):
        assert case.updates is not None
        first = _result(replace(case, updates=np.flip(case.updates)))
        yield Probe("duplicates under assignment", case, {"last wins": _result(case), "first wins": first})
        if tracked := _tracked(case, space):
            outcomes = {"every writer": _gradient(tracked, True), "the winner only": _gradient(tracked)}
            yield Probe("gradient of duplicates under assignment", tracked, outcomes, "updates")
    for reduce in ("max", "min"):
        if not (case := _case(space, [1, 1], reduce=reduce)) or case.updates is None or not case.dtype.inexact:
            continue
        last = np.arange(case.updates.size).reshape(case.updates.shape) == case.updates.size - 1
        beaten = -np.inf if reduce == "max" else np.inf
        nan, without = (
            replace(case, updates=np.where(last, case.data.dtype.type(value), case.updates))
            for value in (np.nan, beaten)
        )
        yield Probe(f"NaN update under {reduce}", nan, {"NaN wins": _result(nan), "NaN loses": _result(without)})
        if space.fixed_data is None and case.attrs["include_self"]:
            nan, without = (
                replace(case, data=np.where(case.data == 20, case.data.dtype.type(value), case.data))
                for value in (np.nan, beaten)
            )
            yield Probe(f"NaN data under {reduce}", nan, {"NaN wins": _result(nan), "NaN loses": _result(without)})
        tie = replace(case, updates=np.full_like(case.updates, 50 if reduce == "max" else 5))
        if tracked := _tracked(tie, space):
            even = _gradient(tracked)
            outcomes = {"split evenly": even, "all to each": even * 2}
            outcomes |= {"all to the last": even * 2 * last, "all to the first": even * 2 * ~last}
            yield Probe(f"gradient of a tie under {reduce}", tracked, outcomes, "updates")
    if (case := _case(space, [1, 1], dtype="int32", reduce="mean")) and case.updates is not None:
        case = replace(case, updates=np.resize(np.array([-50, -31], np.int32), case.updates.shape))
        true = _result(replace(case, data=case.data.astype(float), updates=np.asarray(case.updates, float)))
        yield Probe("integer mean", case, {"floors": np.floor(true), "truncates": np.trunc(true), "true mean": true})


def _dtype_probes(space: Space) -> Iterator[Probe]:
    for dtype in VALUE_DTYPES:
        if case := _case(space, [2], dtype=dtype):
            yield Probe(f"{dtype} values", case, {ACCEPTS: _result(case)})
    for index_dtype in INDEX_DTYPES:
        if index_dtype in space.index_dtypes and (case := _case(space, [2])):
            case = replace(case, indices=case.indices.astype(index_dtype))
            yield Probe(f"{index_dtype} indices", case, {ACCEPTS: _result(case)})


def _shape_probes(space: Space) -> Iterator[Probe]:
    if (case := _case(space, [2], rank=2)) and "index_fit" in case.attrs:
        one = {name: array[(slice(1),) * array.ndim] for name, array in case.operands.items() if name != "data"}
        case = case.with_operands(one)
        fits = {"uses the corner": {"index_fit": "corner"}, "broadcasts": {"index_fit": "broadcast"}}
        yield _fit_probe("index of length 1 off the axis", case, fits)
    if (case := _case(space, [2, 0])) and case.updates is not None and case.updates.ndim == 1:
        longer, single = (
            replace(case, updates=np.append(case.updates, case.updates[:1] * 2)),
            replace(case, updates=case.updates[:1]),
        )
        yield _fit_probe("more updates than indices", longer, {"uses the corner": {"updates_fit": "corner"}})
        yield _fit_probe("one update for two indices", single, {"broadcasts": {"updates_fit": "broadcast"}})
    if case := _case(space, []):
        yield Probe("empty indices", case, {ACCEPTS: _result(case)})
    if (case := _case(space, [0])) and any(variant.get("axis") == ANY for variant in space.variants):
        yield Probe("axis out of range", replace(case, attrs=case.attrs | {"axis": -case.data.ndim - 1}), {})
    if case := _case(space, [0], length=0):
        yield Probe(
            "index into an empty axis", case, {name: _result(case, Reading(name, name)) for name in _BEHAVIOURS[2:]}
        )


def _fit_probe(topic: str, case: Case, fits: dict[str, Attrs]) -> Probe:
    """The call keeps the API's own fit; the outcomes are what each fit would give."""
    spread = {"updates_fit": "broadcast"} if case.updates is not None else {}
    outcomes = {}
    for name, attrs in fits.items():
        try:
            outcomes[name] = _result(replace(case, attrs=case.attrs | spread | attrs))
        except InvalidShapes:
            continue
    return Probe(topic, case, outcomes)


def _case(
    space: Space, index: list[int], rank: int = 0, dtype: str = "", length: int = LENGTH, **wanted: Any
) -> Case | None:
    """The plainest case that the space has with these indices in each lane. Rank 0 means the lowest there is."""
    dtype = dtype or space.categories["dtype"][0]
    variants = [
        variant for variant in space.variants if all(variant.get(key) == value for key, value in wanted.items())
    ]
    if not variants or dtype not in space.dtypes or not reduces(DTYPES[dtype], variants[0].get("reduce", "assign")):
        return None
    skeletons = [one for one, _ in space.skeletons(variants[0]) if rank in (0, len(one.data))]
    if not skeletons:
        return None
    skeleton = min(skeletons, key=_plainness)
    if not skeleton.picks and len(index) != 1:
        return None
    attrs = {name: getattr(skeleton, name) if value == ANY else value for name, value in variants[0].items()}
    lengths = (
        dict.fromkeys(skeleton.data, 2) | dict.fromkeys(skeleton.lookups, length) | {TUPLE_AXIS: len(skeleton.lookups)}
    )
    lengths |= dict.fromkeys(skeleton.picks, 1) | dict.fromkeys(skeleton.picks[-1:], len(index))
    along = [len(index) if axis in skeleton.picks[-1:] else 1 for axis in skeleton.indices]
    indices = np.broadcast_to(np.reshape(index, along), [lengths[axis] for axis in skeleton.indices])

    def counting(axes: Any, first: int, step: int) -> Array:
        shape = [lengths[axis] for axis in axes]
        return (first + step * np.arange(prod(shape))).reshape(shape).astype(DTYPES[dtype].numpy)

    data = counting(skeleton.data, 10, 10)
    if space.fixed_data is not None:
        data[...] = space.fixed_value(DTYPES[dtype])
    updates = counting(skeleton.moved, 27, -9 if len(index) == 2 else 1) if space.op.scatters else None
    if "scalar_updates" in space.always:
        updates = counting((), 27, 1)
    case = Case(space.op, attrs, data, indices.astype(space.categories["index_dtype"][0]), updates)
    return case if space.admits(case.batch) else None


def _plainness(skeleton: Skeleton) -> tuple[int, ...]:
    return len(skeleton.data), abs(len(skeleton.picks) - 1), skeleton.batch_dims, len(skeleton.lookups), -skeleton.axis


def _tracked(case: Case, space: Space) -> Case | None:
    if "updates" not in space.differentiable or "backward" not in space.derivatives or not case.dtype.inexact:
        return None
    cotangent = np.full(case.geometry.out_shape, 2, case.data.dtype)
    return replace(case, cotangent=cotangent, derivative="backward", wrt=space.differentiable)


def _result(case: Case, reading: Reading | None = None) -> Array:
    return result(lower(case.batch, reading))[0, ...]


def _gradient(case: Case, to_all_writers: bool = False) -> Array:
    flow = lower(case.batch)
    return Linearisation(flow, result(flow), to_all_writers).gradients()["updates"][0, ...]
