"""A diagnosis as a finding: what reports store and show."""

import hashlib
from typing import Any

import msgspec
import numpy as np

from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.baseline import Entry
from xcheck.results.identity import finding_id
from xcheck.results.schema import Finding
from xcheck.spec.casefile import Operand, store_case, store_operand
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.ops import DEFAULTS
from xcheck.spec.vocabulary import implied_by, in_order
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.examples import example_of

_MOST_POSITIONS = 100


def place_of(unit: Unit, version: str) -> dict[str, Any]:
    return msgspec.structs.asdict(unit.place(version))


def describe(diagnosis: Diagnosis, runner: Runner, entry: Entry | None = None) -> tuple[Finding, dict[str, Array]]:
    """The finding without its script, known if there is an `entry`, and the large arrays that it points to."""
    unit, failure = runner.unit, diagnosis.failure
    trigger, identity = _stated_trigger(diagnosis), id_of(diagnosis, runner, entry)
    files: dict[str, Array] = {}
    origin = repr((unit.key, failure.family, trigger.written()))  # the duplicates of a finding may share its id
    prefix = f"arrays/{identity}-{hashlib.sha256(origin.encode()).hexdigest()[:4]}-"

    def stored(name: str, stack: Array | None) -> Operand | None:
        usable = stack is not None and stack.dtype in DTYPE_OF
        return store_operand(stack[0, ...], f"{prefix}{name}.npy", files) if usable and stack is not None else None

    wrong = [] if failure.comparison is None else np.flatnonzero(failure.comparison.wrong[0])[:_MOST_POSITIONS].tolist()
    finding = Finding(
        **place_of(unit, runner.version),
        id=identity,
        kind=failure.kind,
        phase=failure.phase,
        symptom=failure.symptom,
        trigger=trigger.written(),
        when=trigger.in_words() if diagnosis.confirmed else "not known, since it did not show again",
        case=store_case(diagnosis.case, prefix, files),
        program=diagnosis.case.program.lines(DEFAULTS),
        stage=diagnosis.stage,
        victim=store_case(diagnosis.victim, f"{prefix}victim-", files) if diagnosis.victim else None,
        features=in_order(diagnosis.features),
        missing_check=gap.written() if (gap := diagnosis.missing_check) else [],
        rough=diagnosis.rough,
        message=failure.message,
        output=failure.output,
        expected=stored("expected", _expected(diagnosis, runner)),
        actual=stored("actual", failure.actual),
        wrong=wrong,
        promise=_promise(diagnosis, runner.subject.meaning(diagnosis.case)),
        shown=diagnosis.shown,
        runs=diagnosis.runs,
        confirmed=diagnosis.confirmed,
        flaky=diagnosis.flaky,
        damages_memory=diagnosis.damages_memory,
        example=example_of(diagnosis) if diagnosis.confirmed else None,
    )
    if entry is not None:
        finding.known, finding.reason, finding.link, finding.releases = True, entry.reason, entry.link, entry.releases
    return finding, files


def _expected(diagnosis: Diagnosis, runner: Runner) -> Array | None:
    """A process that died has compared nothing, but the spec may still have an answer."""
    failure = diagnosis.failure
    if failure.lethal and failure.phase == "forward" and diagnosis.ruling.status == "defined" and not diagnosis.victim:
        return runner.subject.expected(diagnosis.case.batch, diagnosis.ruling)
    return failure.expected


def id_of(diagnosis: Diagnosis, runner: Runner, entry: Entry | None) -> str:
    """A known finding has the id that its entry's first API, pass and trigger give, however it showed this time."""
    place = runner.unit.place(runner.version)
    if entry is not None:
        return finding_id(place, entry.apis[0], entry.phases[0], entry.symptom, entry.trigger)
    trigger = _stated_trigger(diagnosis).written() if diagnosis.confirmed else None
    return finding_id(place, place.api, *diagnosis.failure.family, trigger)


def _stated_trigger(diagnosis: Diagnosis) -> Condition:
    """Without what the pass says already."""
    phase = diagnosis.failure.phase
    said = frozenset() if phase == "forward" else implied_by(phase) | {phase}
    return Condition.of(term for term in diagnosis.trigger.terms if not term <= said)


def _promise(diagnosis: Diagnosis, meaning: str) -> str:
    ruling, failure = diagnosis.ruling, diagnosis.failure
    if ruling.status == "must_raise":
        promise = "The docs rule this input out, so it must raise an error."
    elif ruling.status == "invalid":
        promise = "This input is invalid. It may be refused, but must not end the process."
    elif failure.symptom == "refused_dtype":
        promise = "The docs list this dtype."
    elif failure.symptom == "mutation":
        promise = "A call leaves its operands as they were, but for the target of an in-place overload."
    elif ruling.status == "unspecified":
        promise = "The docs are silent on this input, but a gradient is the derivative of what the forward pass did."
    elif failure.phase in ruling.may_refuse:
        promise = "This may be refused as unsupported, but if it runs it must give the right answer."
    elif failure.phase != "forward":
        promise = f"A gradient is the derivative of the forward pass, {meaning}."
    else:
        promise = f"The docs allow this input, for which {meaning}."
    return f"{promise} Source: {ruling.source}"
