"""Which stage is at fault for a failure outside eager mode: eager mode itself, or a part of the compiler."""

from dataclasses import replace

import msgspec

from xcheck.execute.judge import Verdict
from xcheck.execute.probing import learn_index_behaviours
from xcheck.execute.runner import Runner
from xcheck.spec.case import Case
from xcheck.subject.failure import Failure
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.examples import message_pattern

EAGER = "eager"


def eager_runner(runner: Runner) -> Runner | None:
    """For the same API, or for the one that it only declares in another way."""
    unit, dialect = runner.unit, runner.unit.backend.dialect
    if unit.mode == EAGER or unit.own or EAGER not in dialect.file.pace:
        return None
    apis = [unit.api, dialect.apis.get(unit.api.like or "", unit.api)]
    api = next((one for one in apis if one.call == unit.api.call and one.applies(None, unit.device, "eager")), None)
    return None if api is None else Runner(replace(unit, api=api, mode="eager"), runner.host)


def eager_failure(diagnosis: Diagnosis, runner: Runner, eager: Runner) -> tuple[Case, Failure] | None:
    """The diagnosis's case, or one of its lanes, if that fails in the same way in eager mode; and how it does."""
    if diagnosis.victim or not diagnosis.confirmed:
        return None
    batch = runner.subject.in_eager_mode(diagnosis.case)
    with eager:
        learn_index_behaviours(eager, batch.case(0))
        for case in map(batch.case, range(len(batch))):
            if (ruling := eager.rule_on(case)).status == "not_run":
                continue
            for failure in eager.run_case(case, ruling).failures.values():
                if failure.family == diagnosis.failure.family:
                    return case, failure
    return None


def compiler_stage(diagnosis: Diagnosis, runner: Runner) -> str:
    """The first part of the compiler after which the case fails. Empty if that cannot be told."""
    unit, stages = runner.unit, runner.unit.backend.dialect.file.stages
    converts = unit.backend.dialect.file.converts
    if not (unit.mode == "compiled" or converts) or not stages or diagnosis.flaky:
        return ""
    for stage in stages[:-1]:
        api = msgspec.structs.replace(unit.api, compile_options=unit.api.compile_options | stage.options)
        with Runner(replace(unit, api=api), runner.host) as partial:
            verdict = partial.run_case(diagnosis.case, diagnosis.ruling)
        alike = [failure for failure in verdict.failures.values() if failure.family == diagnosis.failure.family]
        if converts and diagnosis.failure.symptom == "error":  # what stands in for the runtime has errors of its own
            alike = [failure for failure in alike if message_pattern(failure) == message_pattern(diagnosis.failure)]
        if alike or (converts and verdict != Verdict()):
            return stage.name if alike else ""
    return stages[-1].name
