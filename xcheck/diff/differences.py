"""What changes when code moves from one backend to another, from the same probes run on both."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Literal, TypeAlias, get_args

import msgspec

from xcheck.derived.catalogue import all_op_names
from xcheck.diff.derived_pairs import DerivedPair, derived_pairs, is_derived, jobs_of_api, unmatched_jobs
from xcheck.diff.pairing import Pair, jobs_of, options_of, pairs_across, pairs_within, unmatched
from xcheck.errors import UsageError, unknown
from xcheck.execute.probing import ProbeResult, attempt, behaviour_of
from xcheck.execute.runner import Runner
from xcheck.execute.selection import Selection, install, name_devices, select_units
from xcheck.execute.unit import Unit
from xcheck.programs.program import PROGRAM_OP
from xcheck.results.events import Counted, Listener, Planned
from xcheck.results.schema import Result, Sample
from xcheck.spec.probe import BAD_AXIS, DIES, DTYPE_TOPICS, HANGS, LOSES_DEVICE, RAISES, Probe
from xcheck.subject.formula.subject import space_of
from xcheck.triage.finding import place_of

# The most harmful first.
Effect: TypeAlias = Literal["silent", "stops_raising", "fatal", "starts_raising"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
Lack: TypeAlias = Literal["dtype", "input", "counterpart"]
AnyPair: TypeAlias = Pair | DerivedPair
_Results: TypeAlias = dict[str, dict[Hashable, ProbeResult]]  # by topic, then by input


class Side(msgspec.Struct):
    backend: str
    version: str
    device: str
    mode: str


class SideBehaviour(msgspec.Struct):
    """One side of a difference. The sample is of the first API."""

    apis: list[str]
    behaviour: str
    sample: Sample


class Difference(msgspec.Struct):
    effect: Effect
    op: str
    topic: str
    a: SideBehaviour
    b: SideBehaviour


class Gap(msgspec.Struct):
    """What an API lacks and a counterpart has; or its reductions that have no `counterpart`: none if that is all."""

    lack: Lack
    op: str
    side: Literal["a", "b"]
    api: str
    what: list[str]


class Match(msgspec.Struct):
    op: str
    a: str
    b: str
    probes: int  # that both ran


class Diff(msgspec.Struct):
    a: Side
    b: Side
    within: bool  # whether the APIs of one backend were held against each other
    matches: list[Match] = []
    differences: list[Difference] = []
    gaps: list[Gap] = []


def measure_diff(sides: tuple[Selection, Selection], emit: Listener) -> Diff:
    """Each side names one backend, device and mode. If both name the same, its APIs are held against each other."""
    units, named = _units(sides, emit)
    within, ops = units[0] == units[1], sides[0].ops

    def is_chosen(runner: Runner) -> bool:
        return (not named or runner.unit.api.name in named) and (not ops or runner.unit.op_name in ops)

    left = _runners(units[0])
    right = left if within else _runners(units[1])
    of_formulas = [[one for one in side if not is_derived(one)] for side in (left, right)]
    formula_pairs = pairs_within(of_formulas[0]) if within else pairs_across(*of_formulas)
    derived = list(filter(is_derived, left))
    other_pairs = derived_pairs(derived, derived if within else list(filter(is_derived, right)))
    order = {name: position for position, name in enumerate(all_op_names())}
    pairs: list[AnyPair] = []
    for pair in list[AnyPair]([*formula_pairs, *other_pairs]):
        if chosen_ops := [runner.unit.op_name for runner in pair.runners if is_chosen(runner)]:
            pairs.append(pair if pair.op in chosen_ops else replace(pair, op=chosen_ops[0]))
    pairs.sort(key=lambda pair: order.get(pair.op, len(order)))
    if not pairs:
        labels = " and ".join(dict.fromkeys(side.backends[0] for side in sides))
        raise UsageError(f"among the chosen APIs of {labels}, no two can take the same input")
    diff = Diff(_side(left[0]), _side(right[0]), within)
    results = _run(pairs, emit)
    accepted = {
        (pairs[position].runners[side], topic)
        for (position, side), by_topic in results.items()
        for topic, own in by_topic.items()
        if any(result.sample.result for result in own.values())
    }
    for position, pair in enumerate(pairs):
        _compare(diff, pair, (results[position, 0], results[position, 1]), accepted)
    for side, runners in enumerate(() if within else (left, right)):
        for runner in filter(is_chosen, runners):
            if is_derived(runner):
                jobs, lacking = jobs_of_api(runner), unmatched_jobs(runner, side, other_pairs)
            else:
                jobs, lacking = list(jobs_of(space_of(runner.subject))), unmatched(runner, side, formula_pairs)
            if lacking:
                _note_gap(diff, "counterpart", side, runner, [] if lacking == jobs else lacking)
    diff.differences.sort(key=lambda one: EFFECTS.index(one.effect))
    return diff


def _side(runner: Runner) -> Side:
    return Side(runner.unit.backend.name, runner.version, runner.unit.device, runner.unit.mode)


def _units(sides: tuple[Selection, Selection], emit: Listener) -> tuple[list[list[Unit]], list[str]]:
    """Each side's units, and the full names of the APIs asked for. Overloads are left out unless they are named."""
    units = [select_units(replace(side, ops=(), apis=()), emit, installed=False) for side in sides]
    for side, own in zip(sides, units, strict=True):
        if not own:
            raise UsageError(f"{side.backends[0]} has no API for {side.device} in {side.mode} mode")
    everything = [unit for own in units for unit in own]
    if PROGRAM_OP.name in sides[0].ops:
        raise UsageError("diff compares single calls. To run a program on two backends, use `xcheck try`.")
    units = [[unit for unit in own if unit.op_name != PROGRAM_OP.name] for own in units]
    for op in sides[0].ops:
        if op not in (ops := [*all_op_names(), *(unit.op_name for unit in everything)]):
            raise unknown("op", op, ops)
    named = []
    for name in sides[0].apis:
        if not (found := [api.name for own in units for api in own[0].backend.dialect.find(name)]):
            raise unknown("API", name, [unit.api.name for unit in everything])
        named += found
    install([unit.backend for unit in everything], emit)
    name_devices(everything, emit)
    return [[unit for unit in own if unit.api.name in named or not _is_mere_overload(unit)] for own in units], named


def _is_mere_overload(unit: Unit) -> bool:
    """Whether it is another API, writing in place or into `out`, or taking a scalar."""
    api = unit.api
    base = unit.backend.dialect.apis.get(api.like or "")
    return base is not None and base.op == api.op and (":" in api.name or api.in_place)


def _runners(units: list[Unit]) -> list[Runner]:
    """They start no worker until they are sent a case."""
    runners = [Runner(unit) for unit in units]
    return [one for one in runners if one.unit.api.applies(one.version, one.unit.device)]


def _run(pairs: list[AnyPair], emit: Listener) -> dict[tuple[int, int], _Results]:
    """The results of each side of each pair. An API runs a probe once, however many of its pairs have it."""
    places: dict[Runner, list[tuple[int, int]]] = {}
    for position, pair in enumerate(pairs):
        for side, runner in enumerate(pair.runners):
            places.setdefault(runner, []).append((position, side))
    emit(Planned(len(places)))
    results = {}
    for runner, own in places.items():
        done: dict[Hashable, ProbeResult | None] = {}
        with runner:
            for position, side in own:
                results[position, side] = _try_all(runner, pairs[position].probes(side), done)
        emit(Counted(runner.unit.key, Result(**place_of(runner.unit, runner.version), cases=len(done))))
    return results


def _try_all(runner: Runner, probes: list[Probe], done: dict[Hashable, ProbeResult | None]) -> _Results:
    results: _Results = {}
    for probe in probes:
        if any(result.unsafe for result in results.get(probe.topic, {}).values()):
            continue
        key = probe.topic, _input_of(probe), tuple(probe.case.program.attrs.items())
        if key not in done:
            done[key] = attempt(runner, probe)
            if (fresh := done[key]) and fresh.may_have_strayed:
                runner.restart_worker()
        if result := done[key]:
            results.setdefault(probe.topic, {})[_input_of(probe)] = result
    return results


def _input_of(probe: Probe) -> Hashable:
    """The same for two probes that differ only in how the call is spelled, such as the axis that holds the tuples."""
    case = probe.case
    arrays = {name: array.ravel() if name == "indices" else array for name, array in case.operands.items()}
    axis = case.attrs.get("axis") if case.data.ndim > 1 else None
    if "boundaries" in case.attrs:  # the topic says where the segments lie
        arrays.pop(case.attrs["boundaries"], None)
    return (
        axis,
        case.attrs.get("key"),
        *((name, array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()),
    )


def _compare(diff: Diff, pair: AnyPair, results: tuple[_Results, _Results], accepted: set[tuple[Runner, str]]) -> None:
    """`accepted` has the topics for which each API gave a result, in any of its pairs."""
    a, b = (runner.unit.api.name for runner in pair.runners)
    match = Match(pair.op, a, b, 0)
    diff.matches.append(match)
    for topic in results[0] | results[1]:
        left, right = sides = results[0].get(topic, {}), results[1].get(topic, {})
        shared = [(result, right[key]) for key, result in left.items() if key in right]
        match.probes += len(shared)
        working = [result for side in sides for result in side.values() if result.sample.result and not result.unsafe]
        # Of a dtype that one side refuses, there is no more to say than that.
        about = topic if topic in DTYPE_TOPICS or not working else f"{working[0].sample.case.data.dtype} values"
        refusing = [
            side for side in (0, 1) if all(RAISES in one.names for one in results[side].get(about, {}).values())
        ]
        if working and refusing and isinstance(pair, Pair):
            runner, reduce = pair.runners[refusing[0]], pair.spaces[refusing[0]].variants[0].get("reduce")
            only_here = (runner, about) in accepted
            _note_gap(diff, "dtype", refusing[0], runner, [f"{about} under {reduce}" if only_here else about])
        elif working and not (left and right) and topic != BAD_AXIS:
            _note_gap(diff, "input", bool(left), pair.runners[bool(left)], [topic])
        elif all(any(result.unsafe for result in side.values()) for side in sides):
            continue  # whether a stray access gives garbage or a crash is luck
        elif parting := [(one, other) for one, other in shared if one.names.isdisjoint(other.names)]:
            # A write that seems dropped is no such thing if the next one kills the process.
            example = min(parting, key=lambda two: (not any(t.unsafe for t in two), EFFECTS.index(_effect(*two))))
            behaviours = map(_side_behaviour, (a, b), sides, example)
            _note_difference(diff, Difference(_effect(*example), pair.op, topic, *behaviours))
    for side, (own, other) in enumerate((pair.runners, pair.runners[::-1]) if isinstance(pair, Pair) else ()):
        lacking = [one for one in options_of(space_of(other.subject)) if one not in options_of(space_of(own.subject))]
        if lacking and space_of(own.subject).op == space_of(other.subject).op:
            _note_gap(diff, "input", side, own, lacking)


def _side_behaviour(api: str, results: dict[Hashable, ProbeResult], example: ProbeResult) -> SideBehaviour:
    """The name is for the whole topic, unless it comes from a mishap that the example does not show."""
    shown = [result for result in results.values() if example.unsafe or not result.unsafe]
    return SideBehaviour([api], behaviour_of(shown), example.sample)


def _effect(a: ProbeResult, b: ProbeResult) -> Effect:
    if not (a.names | b.names).isdisjoint((DIES, HANGS, LOSES_DEVICE)):
        return "fatal"
    return "stops_raising" if RAISES in a.names else "starts_raising" if RAISES in b.names else "silent"


def _note_difference(diff: Diff, new: Difference) -> None:
    """Pairs that part in the same way share one entry."""

    def way(one: Difference) -> tuple[str, ...]:
        return one.effect, one.op, one.topic, one.a.behaviour, one.b.behaviour

    if diff.within and new.b.behaviour == RAISES:  # neither side comes first
        new = Difference("fatal" if new.effect == "fatal" else "stops_raising", new.op, new.topic, new.b, new.a)
    if earlier := next((one for one in diff.differences if way(one) == way(new)), None):
        for kept, added in ((earlier.a, new.a), (earlier.b, new.b)):
            kept.apis = list(dict.fromkeys(kept.apis + added.apis))
    else:
        diff.differences.append(new)


def _note_gap(diff: Diff, lack: Lack, side: int, runner: Runner, what: Iterable[str]) -> None:
    new = Gap(lack, runner.unit.op_name, "b" if side and not diff.within else "a", runner.unit.api.name, [])
    gap = next((one for one in diff.gaps if (one.lack, one.side, one.api) == (lack, new.side, new.api)), new)
    gap.what = list(dict.fromkeys([*gap.what, *what]))
    if gap is new:
        diff.gaps.append(gap)
