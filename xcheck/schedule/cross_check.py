"""Trying the minimal cases of findings on the other backends, to tell a maintainer who gets them right."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.events import Agreed, Listener
from xcheck.results.schema import Finding
from xcheck.spec.casefile import StoredCase


@dataclass(frozen=True)
class CrossCheckJob:
    unit: Unit
    cases: list[tuple[str, StoredCase]]

    def rounds(self, emit: Listener) -> Iterable[None]:
        self._check(emit)
        return ()

    def _check(self, emit: Listener) -> None:
        with Runner(self.unit) as runner:
            if not self.unit.api.applies(runner.version, self.unit.device):
                return
            for finding, case in self.cases:
                own = runner.subject.adopt(runner.subject.load(case, Path()))
                if own is None:
                    continue
                ruling = runner.rule_on(own)
                if ruling.status == "defined" and runner.run(own.batch, ruling) == Verdict():
                    emit(Agreed(finding, self.unit.api.name))


def cross_check_jobs(units: list[Unit], findings: list[Finding]) -> list[CrossCheckJob]:
    small = [
        finding
        for finding in findings
        if finding.symptom not in ("accepted", "hang")
        and finding.victim is None
        and not finding.case.mapped
        and not any(operand.file for operand in finding.case.operands().values())
    ]
    jobs = [
        CrossCheckJob(
            unit, [(one.id, one.case) for one in small if one.op == unit.op_name and one.backend != unit.backend.name]
        )
        for unit in units
        # Where every new shape is compiled, this would cost more than it tells.
        if unit.api.like is None and unit.pace.all_probes and unit.mode != "vmap"
    ]
    return [job for job in jobs if job.cases]
