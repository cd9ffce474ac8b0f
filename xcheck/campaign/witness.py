"""Trying the minimal cases of findings on the other backends, to tell a maintainer who gets them right."""

from dataclasses import dataclass
from pathlib import Path

from xcheck.campaign.events import Agreed, Listener
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.judge import Verdict
from xcheck.campaign.model import Finding
from xcheck.campaign.unit import Unit
from xcheck.generate.adapt import adapted
from xcheck.spec.case import Case
from xcheck.spec.casefile import load_case


@dataclass(frozen=True)
class WitnessJob:
    unit: Unit
    cases: list[tuple[str, Case]]

    def run(self, emit: Listener) -> None:
        with Examiner(self.unit) as examiner:
            if not self.unit.api.applies(examiner.version, self.unit.device):
                return
            for finding, case in self.cases:
                own = adapted(case, examiner.space)
                if own is None or own.wrt != case.wrt or own.views != case.views:
                    continue
                ruling = examiner.rule_on(own)
                if ruling.status == "defined" and examiner.examine(own.batch, ruling) == Verdict():
                    emit(Agreed(finding, self.unit.api.name))


def witness_jobs(units: list[Unit], findings: list[Finding]) -> list[WitnessJob]:
    small = [
        finding
        for finding in findings
        if finding.symptom not in ("accepted", "hang")
        and finding.victim is None
        and not any(operand.file for operand in finding.case.operands().values())
    ]
    cases = [(finding, load_case(finding.case, Path())) for finding in small]
    jobs = [
        WitnessJob(
            unit, [(one.id, case) for one, case in cases if one.op == unit.op_name and one.backend != unit.backend.name]
        )
        for unit in units
        # Where every new shape is compiled, this would cost more than it tells.
        if unit.api.like is None and unit.backend.dialect.file.pace[unit.mode].all_probes
    ]
    return [job for job in jobs if job.cases]
