"""What changes when code moves from one backend to another, from the same probes run on both."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Literal, TypeAlias, get_args

import msgspec

from xcheck.backends.contract import RAISES
from xcheck.campaign.behaviours import DIES, HANGS, Trial, attempt, behaviour_of
from xcheck.campaign.events import Counted, Listener, Planned
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.findings import place_of
from xcheck.campaign.model import Result, Sample
from xcheck.campaign.pairing import Pair, jobs_of, options_of, pairs_across, pairs_within, unmatched
from xcheck.campaign.selection import Selection, install, select_units
from xcheck.campaign.unit import Unit
from xcheck.errors import UsageError, unknown
from xcheck.generate.probes import BAD_AXIS, DTYPE_TOPICS, Probe, index_probes, other_probes
from xcheck.spec.ops import op_names

# The most harmful first.
Effect: TypeAlias = Literal["silent", "fatal", "stops_raising", "starts_raising"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
Lack: TypeAlias = Literal["dtype", "input", "counterpart"]
_Trials: TypeAlias = dict[str, dict[Hashable, Trial]]  # by topic, then by input


class Setting(msgspec.Struct):
    backend: str
    version: str
    device: str
    mode: str


class Conduct(msgspec.Struct):
    """One side of a difference. The sample is of the first API."""

    apis: list[str]
    behaviour: str
    sample: Sample


class Difference(msgspec.Struct):
    effect: Effect
    op: str
    topic: str
    a: Conduct
    b: Conduct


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
    a: Setting
    b: Setting
    within: bool  # whether the APIs of one backend were held against each other
    matches: list[Match] = []
    differences: list[Difference] = []
    gaps: list[Gap] = []


def measure_diff(sides: tuple[Selection, Selection], emit: Listener) -> Diff:
    """Each side names one backend, device and mode. If both name the same, its APIs are held against each other."""
    units, named = _units(sides, emit)
    within, ops = units[0] == units[1], sides[0].ops

    def is_chosen(examiner: Examiner) -> bool:
        return (not named or examiner.unit.api.name in named) and (not ops or examiner.unit.op_name in ops)

    left = _examiners(units[0])
    right = left if within else _examiners(units[1])
    every_pair = pairs_within(left) if within else pairs_across(left, right)
    order = {name: position for position, name in enumerate(op_names())}
    pairs = []
    for pair in every_pair:
        if chosen_ops := [examiner.unit.op_name for examiner in pair.examiners if is_chosen(examiner)]:
            pairs.append(pair if pair.op in chosen_ops else replace(pair, op=chosen_ops[0]))
    pairs.sort(key=lambda pair: order.get(pair.op, len(order)))
    if not pairs:
        labels = " and ".join(dict.fromkeys(side.backends[0] for side in sides))
        raise UsageError(f"among the chosen APIs of {labels}, no two can take the same input")
    diff = Diff(_setting(left[0]), _setting(right[0]), within)
    trials = _run(pairs, emit)
    accepted = {
        (pairs[position].examiners[side], topic)
        for (position, side), by_topic in trials.items()
        for topic, own in by_topic.items()
        if any(trial.sample.result for trial in own.values())
    }
    for position, pair in enumerate(pairs):
        _compare(diff, pair, (trials[position, 0], trials[position, 1]), accepted)
    for side, examiners in enumerate(() if within else (left, right)):
        for examiner in filter(is_chosen, examiners):
            if jobs := unmatched(examiner, side, every_pair):
                _note_gap(diff, "counterpart", side, examiner, [] if jobs == list(jobs_of(examiner.space)) else jobs)
    diff.differences.sort(key=lambda one: EFFECTS.index(one.effect))
    return diff


def _setting(examiner: Examiner) -> Setting:
    return Setting(examiner.unit.backend.name, examiner.version, examiner.unit.device, examiner.unit.mode)


def _units(sides: tuple[Selection, Selection], emit: Listener) -> tuple[list[list[Unit]], list[str]]:
    """Each side's units, and the full names of the APIs asked for. Mere forms are left out unless they are named."""
    units = [select_units(replace(side, ops=(), apis=()), emit, installed=False) for side in sides]
    for side, own in zip(sides, units, strict=True):
        if not own:
            raise UsageError(f"{side.backends[0]} has no API for {side.device} in {side.mode} mode")
    everything = [unit for own in units for unit in own]
    for op in sides[0].ops:
        if op not in (ops := [*op_names(), *(unit.op_name for unit in everything)]):
            raise unknown("op", op, ops)
    named = []
    for name in sides[0].apis:
        if not (found := [api.name for own in units for api in own[0].backend.dialect.find(name)]):
            raise unknown("API", name, [unit.api.name for unit in everything])
        named += found
    install([unit.backend for unit in everything], emit)
    return [[unit for unit in own if unit.api.name in named or not _is_mere_form(unit)] for own in units], named


def _is_mere_form(unit: Unit) -> bool:
    """Whether it is another API, writing in place or into `out`, or taking a scalar."""
    api = unit.api
    base = unit.backend.dialect.apis.get(api.like or "")
    return base is not None and base.op == api.op and (":" in api.name or api.in_place)


def _examiners(units: list[Unit]) -> list[Examiner]:
    """They start no worker until they are sent a case."""
    examiners = [Examiner(unit) for unit in units]
    return [one for one in examiners if one.unit.api.applies(one.version, one.unit.device)]


def _run(pairs: list[Pair], emit: Listener) -> dict[tuple[int, int], _Trials]:
    """The trials of each side of each pair. An API runs a probe once, however many of its pairs have it."""
    places: dict[Examiner, list[tuple[int, int]]] = {}
    for position, pair in enumerate(pairs):
        for side, examiner in enumerate(pair.examiners):
            places.setdefault(examiner, []).append((position, side))
    emit(Planned(len(places)))
    trials = {}
    for examiner, own in places.items():
        done: dict[Hashable, Trial | None] = {}
        with examiner:
            for position, side in own:
                space = pairs[position].spaces[side]
                trials[position, side] = _try_all(examiner, [*other_probes(space), *index_probes(space)], done)
        emit(Counted(examiner.unit.key, Result(**place_of(examiner.unit, examiner.version), cases=len(done))))
    return trials


def _try_all(examiner: Examiner, probes: list[Probe], done: dict[Hashable, Trial | None]) -> _Trials:
    trials: _Trials = {}
    for probe in probes:
        if any(trial.unsafe for trial in trials.get(probe.topic, {}).values()):
            continue
        key = probe.topic, _input_of(probe), tuple(probe.case.attrs.items())
        if key not in done:
            done[key] = attempt(examiner, probe)
            if (fresh := done[key]) and fresh.may_have_strayed:
                examiner.start_afresh()
        if trial := done[key]:
            trials.setdefault(probe.topic, {})[_input_of(probe)] = trial
    return trials


def _input_of(probe: Probe) -> Hashable:
    """The same for two probes that differ only in how the call is spelled, such as the axis that holds the tuples."""
    case = probe.case
    arrays = {name: array.ravel() if name == "indices" else array for name, array in case.operands.items()}
    axis = case.attrs.get("axis") if case.data.ndim > 1 else None
    return axis, *((name, array.dtype, array.shape, array.tobytes()) for name, array in arrays.items())


def _compare(diff: Diff, pair: Pair, trials: tuple[_Trials, _Trials], accepted: set[tuple[Examiner, str]]) -> None:
    """`accepted` has the topics for which each API gave a result, in any of its pairs."""
    a, b = (examiner.unit.api.name for examiner in pair.examiners)
    match = Match(pair.op, a, b, 0)
    diff.matches.append(match)
    for topic in trials[0] | trials[1]:
        left, right = sides = trials[0].get(topic, {}), trials[1].get(topic, {})
        shared = [(trial, right[key]) for key, trial in left.items() if key in right]
        match.probes += len(shared)
        working = [trial for side in sides for trial in side.values() if trial.sample.result and not trial.unsafe]
        # Of a dtype that one side refuses, there is no more to say than that.
        about = topic if topic in DTYPE_TOPICS or not working else f"{working[0].sample.case.data.dtype} values"
        refusing = [side for side in (0, 1) if all(RAISES in one.names for one in trials[side].get(about, {}).values())]
        if working and refusing:
            examiner, reduce = pair.examiners[refusing[0]], pair.spaces[refusing[0]].variants[0].get("reduce")
            only_here = (examiner, about) in accepted
            _note_gap(diff, "dtype", refusing[0], examiner, [f"{about} under {reduce}" if only_here else about])
        elif working and not (left and right) and topic != BAD_AXIS:
            _note_gap(diff, "input", bool(left), pair.examiners[bool(left)], [topic])
        elif all(any(trial.unsafe for trial in side.values()) for side in sides):
            continue  # whether a stray access gives garbage or a crash is luck
        elif parting := [(one, other) for one, other in shared if one.names.isdisjoint(other.names)]:
            # A write that seems dropped is no such thing if the next one kills the process.
            example = min(parting, key=lambda two: (not any(t.unsafe for t in two), EFFECTS.index(_effect(*two))))
            conducts = map(_conduct, (a, b), sides, example)
            _note_difference(diff, Difference(_effect(*example), pair.op, topic, *conducts))
    for side, (own, other) in enumerate((pair.examiners, pair.examiners[::-1])):
        lacking = [one for one in options_of(other.space) if one not in options_of(own.space)]
        if lacking and own.space.op == other.space.op:
            _note_gap(diff, "input", side, own, lacking)


def _conduct(api: str, trials: dict[Hashable, Trial], example: Trial) -> Conduct:
    """The name is for the whole topic, unless it comes from a mishap that the example does not show."""
    shown = [trial for trial in trials.values() if example.unsafe or not trial.unsafe]
    return Conduct([api], behaviour_of(shown), example.sample)


def _effect(a: Trial, b: Trial) -> Effect:
    if not (a.names | b.names).isdisjoint((DIES, HANGS)):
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


def _note_gap(diff: Diff, lack: Lack, side: int, examiner: Examiner, what: Iterable[str]) -> None:
    new = Gap(lack, examiner.unit.op_name, "b" if side and not diff.within else "a", examiner.unit.api.name, [])
    gap = next((one for one in diff.gaps if (one.lack, one.side, one.api) == (lack, new.side, new.api)), new)
    gap.what = list(dict.fromkeys([*gap.what, *what]))
    if gap is new:
        diff.gaps.append(gap)
