"""Choosing the API that does a job on one backend, and checking its result before anything is timed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from xcheck.backends.contract import Ruling
from xcheck.backends.dialect import Api, Mode
from xcheck.backends.process import Host
from xcheck.bench.stopwatch import Stopwatch
from xcheck.bench.workloads import TimedJob
from xcheck.execute.probing import learn_index_behaviours
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.generate.adapt import adapted
from xcheck.results.baseline import shipped_baselines
from xcheck.results.schema import Place, Timing
from xcheck.spec.formula_case import FormulaCase
from xcheck.subject.formula.subject import space_of
from xcheck.triage.known import KnownBugs
from xcheck.worker.messages import TimingRequest

_MOST_APIS_TRIED = 3
_LONGEST_REASON = 200


@dataclass(frozen=True, eq=False)
class Contestant:
    """One backend on one device and in one mode, with the APIs that may be timed."""

    host: Host
    device: str
    mode: Mode
    apis: list[Api]


@dataclass
class Measurement:
    """A job on one API. `request` is there if any of its passes gave the right result, and so can be timed."""

    timings: dict[str, Timing]
    request: TimingRequest | None = None
    first_calls: dict[str, float] = field(default_factory=dict)
    copies: dict[str, list[float]] = field(default_factory=dict)


def admit(
    job: TimedJob, equivalents: list[FormulaCase], contestant: Contestant, stopwatch: Stopwatch
) -> list[Measurement]:
    """The API that is timed, after any that gave a wrong result. If there is none, why not."""
    measurements: list[Measurement] = []
    for runner, case in _candidates(job, equivalents, contestant):
        with runner:
            measurement = _checked(job, case, runner, stopwatch)
        if measurement is not None and measurement.request is not None:
            return [*(one for one in measurements if one.timings["forward"].wrong), measurement]
        measurements += [measurement] if measurement else []
        if len(measurements) == _MOST_APIS_TRIED:
            break
    backend = contestant.host.backend
    place = {"backend": backend.name, "version": contestant.host.info["version"], "label": backend.label}
    place |= {"device": contestant.device, "mode": contestant.mode, "api": "", "op": job.case.op.name}
    return measurements or [Measurement({"forward": _timing(job, "forward", place | {"skipped": "no API for it"})})]


def _candidates(
    job: TimedJob, equivalents: list[FormulaCase], contestant: Contestant
) -> Iterator[tuple[Runner, FormulaCase]]:
    """In place if the job is and not if it is not; then the most natural case; then an API before its overloads."""
    host = contestant.host
    pairs = [
        (api, position, equivalent)
        for position, equivalent in enumerate(equivalents)
        for api in contestant.apis
        if api.timed
        and not api.setup  # one process times many APIs
        and host.backend.dialect.op_of(api) == equivalent.op
        and api.applies(host.info["version"], contestant.device)
    ]

    def distance(pair: tuple[Api, int, FormulaCase]) -> tuple[bool, int, bool, bool]:
        api, position, equivalent = pair
        flat = {variant.get("axis", 0) is None for variant in host.backend.dialect.variants_of(api)}
        other_kind = (equivalent.attrs.get("axis", 0) is None) not in flat
        return api.in_place != job.in_place, position, other_kind, api.like is not None

    pairs.sort(key=distance)
    for api, _, equivalent in pairs:
        runner = Runner(Unit(host.backend, api, contestant.device, contestant.mode), host)
        # Each variant that is tried costs a pass over the operands.
        kept = [
            name for name in ("reduce", "include_self") if name in equivalent.attrs and equivalent.reduce != "assign"
        ]
        variants = [
            one
            for one in space_of(runner.subject).variants
            if all(one[name] == equivalent.attrs[name] for name in kept)
        ]
        if variants and (case := adapted(equivalent, replace(space_of(runner.subject), variants=tuple(variants)))):
            yield runner, case if case.wrt == equivalent.wrt else case.forward_only()


def _checked(job: TimedJob, case: FormulaCase, runner: Runner, stopwatch: Stopwatch) -> Measurement | None:
    """None if the API promises no answer for this case."""
    unit = runner.unit
    learn_index_behaviours(runner, case)
    ruling = runner.rule_on(case)
    if not ruling.has_answer:
        return None
    passes = {phase: size for phase, size in job.traffic.items() if phase == "forward" or case.wrt}
    request = stopwatch.request(runner, case, passes)
    # Before the check, which would leave a compiler's caches warm.
    first = stopwatch.run(runner.worker, request, first_only=True)
    searched = unit.place(runner.version)
    place = {name: getattr(searched, name) for name in (*Place.__struct_fields__, "label")}
    place["in_place"] = unit.api.in_place
    measurement = Measurement({}, first_calls={phase: times.get("first", 0) for phase, times in first.items()})
    for phase in passes:
        marks = _objection(runner, case.forward_only() if phase == "forward" else case, ruling)
        measurement.timings[phase] = _timing(job, phase, place | marks)
        if marks:
            break
    if right := {phase: passes[phase] for phase, timing in measurement.timings.items() if not timing.skipped}:
        measurement.request = request | {"passes": right}
    return measurement


def _objection(runner: Runner, case: FormulaCase, ruling: Ruling) -> dict[str, Any]:
    """The fields of a timing that say why this case is not to be timed; none if its result is right."""
    verdict = runner.run(case.batch, ruling)
    if failure := verdict.failures.get(0):
        what = "raises" if failure.symptom in ("error", "refused_dtype") else "wrong result"
        known = (
            KnownBugs(runner, shipped_baselines([runner.unit.backend.dialect])).entry_for_case(case, failure)
            is not None
        )
        return {"skipped": reason(f"{what}: {failure.message or failure.kind}"), "wrong": True, "known": known}
    if verdict.refusals:
        return {"skipped": "refused as unsupported"}
    return {"skipped": "its result cannot be checked"} if verdict.unchecked else {}


def reason(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_REASON]


def _timing(job: TimedJob, phase: Any, fields: dict[str, Any]) -> Timing:
    return Timing(workload=job.workload, size=job.size, phase=phase, digest=job.digest, **fields)
