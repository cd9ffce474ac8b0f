"""Telling a user when the fault that their function shows is the framework's own."""

from dataclasses import replace
from pathlib import Path

from xcheck.backends.loading import load_dialect
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.schema import Finding
from xcheck.spec.casefile import store_operand
from xcheck.subject.failure import Failure


def origin_text(finding: Finding, runner: Runner) -> str:
    """Empty unless one of the framework's APIs gives the same wrong answer on the finding's case."""
    unit = runner.unit
    is_small = not any(operand.file for operand in finding.case.operands().values())
    if unit.has_own_conversions or unit.mode != "eager" or finding.actual is None or finding.victim or not is_small:
        return ""
    backend = replace(unit.backend, dialect=load_dialect(unit.backend.dialect.name))
    for api in backend.dialect.apis.values():
        if api.op == finding.op and api.like is None and api.applies(runner.version, unit.device, unit.mode):
            with Runner(Unit(backend, api, unit.device), runner.host) as native:
                failure = _failure_of(native, finding)
            if failure and failure.actual is not None and store_operand(failure.actual[0, ...]) == finding.actual:
                return f"{api.name} gives the same wrong answer. If you call it, the fault is {backend.name}'s own."
    return ""


def _failure_of(runner: Runner, finding: Finding) -> Failure | None:
    case = runner.subject.adopt(runner.subject.load(finding.case, Path()))
    if case is None or (ruling := runner.rule_on(case)).status != "defined":
        return None
    return runner.run(case.batch, ruling).failures.get(0)
