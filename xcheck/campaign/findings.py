"""A diagnosis as a finding: what reports store and show."""

import hashlib
from typing import Any

import numpy as np

from xcheck.backends.dialect import device_kind
from xcheck.campaign.causes import missing_check
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.model import Finding, Phase
from xcheck.campaign.reproducer import reproducer
from xcheck.campaign.triage import Diagnosis
from xcheck.campaign.unit import Unit
from xcheck.spec.casefile import Operand, store_case, store_operand
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.vocabulary import implied_by, in_order

_MOST_POSITIONS = 100


def place_of(unit: Unit, version: str) -> dict[str, Any]:
    where = {"backend": unit.backend.name, "version": version, "device": unit.device, "mode": unit.mode}
    return where | {"api": unit.api.name, "op": unit.op_name}


def finding_id(unit: Unit, phase: Phase, trigger: list[str]) -> str:
    identity = [unit.backend.name, unit.api.name, device_kind(unit.device), unit.mode, phase, *sorted(trigger)]
    return hashlib.sha256("\n".join(identity).encode()).hexdigest()[:6]


def describe(diagnosis: Diagnosis, examiner: Examiner) -> tuple[Finding, dict[str, Array]]:
    """The finding, and the large arrays that it points to."""
    unit, failure = examiner.unit, diagnosis.failure
    said_by_phase = frozenset() if failure.phase == "forward" else implied_by(failure.phase) | {failure.phase}
    trigger = Condition.of(term for term in diagnosis.trigger.terms if not term <= said_by_phase)
    identity = finding_id(unit, failure.phase, trigger.written())
    files: dict[str, Array] = {}
    prefix = f"arrays/{identity}-{hashlib.sha256(unit.key.encode()).hexdigest()[:4]}-"

    def stored(name: str, stack: Array | None) -> Operand | None:
        usable = stack is not None and stack.dtype in DTYPE_OF
        return store_operand(stack[0, ...], f"{prefix}{name}.npy", files) if usable and stack is not None else None

    wrong = [] if failure.comparison is None else np.flatnonzero(failure.comparison.wrong[0])[:_MOST_POSITIONS].tolist()
    finding = Finding(
        **place_of(unit, examiner.version),
        id=identity,
        kind=failure.kind,
        phase=failure.phase,
        symptom=failure.symptom,
        trigger=trigger.written(),
        when=trigger.in_words(),
        case=store_case(diagnosis.case, prefix, files),
        victim=store_case(diagnosis.victim, f"{prefix}victim-", files) if diagnosis.victim else None,
        features=in_order(diagnosis.features),
        missing_check=gap.written() if (gap := missing_check(diagnosis)) else [],
        rough=diagnosis.rough,
        message=failure.message,
        output=failure.output,
        expected=stored("expected", failure.expected),
        actual=stored("actual", failure.actual),
        wrong=wrong,
        promise=_promise(diagnosis),
        shown=diagnosis.shown,
        runs=diagnosis.runs,
        label=unit.backend.label,
        like=unit.api.like,
    )
    finding.script = reproducer(diagnosis, finding, unit)
    return finding, files


def _promise(diagnosis: Diagnosis) -> str:
    ruling, failure, case = diagnosis.ruling, diagnosis.failure, diagnosis.case
    if ruling.status == "must_raise":
        promise = "This input is documented to raise an error."
    elif failure.symptom == "mutation":
        promise = "A call leaves its operands as they were, but for the target of an in-place form."
    elif ruling.status == "unspecified":
        promise = "The docs are silent on this input, but a gradient is the derivative of what the forward pass did."
    elif failure.phase in ruling.may_refuse:
        promise = "This may be refused as unsupported, but if it runs it must give the right answer."
    elif failure.phase != "forward":
        promise = f"A gradient is the derivative of the forward pass, {case.op.formula.text}."
    else:
        reduction = f", with reduce={case.reduce}" if case.reduce != "assign" else ""
        promise = f"The docs allow this input, for which {case.op.formula.text}{reduction}."
    return f"{promise} Source: {ruling.source}"
