"""One pytest test for each native API."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pytest

from xcheck.errors import XcheckError, printable
from xcheck.execute.runner import Runner
from xcheck.execute.selection import Selection, select_units
from xcheck.results.schema import Finding
from xcheck.schedule.campaign import Effort, search_jobs
from xcheck.search.loop import Search, SearchJob
from xcheck.testing.outcome import Mismatch, UnitLog, failure_text
from xcheck.testing.pytest_context import RunContext, TestContext

_LONGEST_SCRIPT = 4000


class NativeApis(pytest.Collector):
    jobs: list[SearchJob]

    @classmethod
    def collector(cls, session: pytest.Session) -> "NativeApis":
        run = session.config
        try:
            context = RunContext(run)
            config = context.config
            imports = tuple(run.getoption("xcheck_import"))
            selection = Selection(run.getoption("xcheck"), (), (), config.device, config.mode, imports, searches=True)
            units = select_units(selection, lambda event: None, installed=False)
            effort = Effort(config.seed, config.cases, config.time, config.size)
            dialects = [unit.backend.dialect for unit in units]
            jobs = search_jobs(units, effort, context.baselines(config, shipped=True, dialects=dialects))
        except XcheckError as error:
            raise pytest.UsageError(printable(f"xcheck: {error}", keep="\n")) from None
        collector = cls.from_parent(session, name="xcheck", nodeid="xcheck")
        collector.jobs = jobs
        return collector

    def collect(self) -> Iterator[pytest.Collector]:
        settings: dict[str, list[SearchJob]] = {}
        for job in self.jobs:
            unusual = [value for value in (job.unit.device, job.unit.mode) if value not in ("cpu", "eager")]
            settings.setdefault("-".join([job.unit.backend.label, *unusual]), []).append(job)
        return (BackendApis.from_parent(self, name=name, jobs=jobs) for name, jobs in settings.items())


class BackendApis(pytest.Collector):
    """The APIs of one backend, on one device and in one mode."""

    def __init__(self, *, jobs: list[SearchJob], **keywords: Any) -> None:
        super().__init__(**keywords)
        self.jobs = jobs

    def collect(self) -> Iterator[pytest.Item]:
        return (NativeApi.from_parent(self, name=job.unit.api.name, job=job) for job in self.jobs)


class NativeApi(pytest.Item):
    def __init__(self, *, job: SearchJob, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.job = job
        self.add_marker("xcheck")
        self.extra_keyword_matches.add(job.unit.op_name)

    def runtest(self) -> None:
        context, unit = TestContext(self), self.job.unit
        unit.backend.install()
        log = UnitLog(self.job.seed, context.baselines(context.config, shipped=True))
        with Runner(unit) as runner:
            Search(replace(self.job, first=context.earlier_failures(unit, runner.subject)), runner, log).run()
        report = log.report()
        context.keep(unit, report, log.files)
        (result,) = report.results
        if failing := log.failing(context.config.strict):
            raise Mismatch(failure_text(failing, _script), failing)
        if result.shortfall:
            raise XcheckError(f"too little was checked for {result.api} to pass: {result.shortfall}")
        if report.findings:
            pytest.xfail(printable(" ".join(dict.fromkeys(finding.reason for finding in report.findings))))
        if result.skipped:
            pytest.skip(result.skipped)
        if not result.cases:
            raise XcheckError(f"no case of {result.api} was checked")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Mismatch | XcheckError):
            return printable(str(excinfo.value), keep="\n")
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[str, int, str]:
        return "xcheck", 0, self.name


def _script(finding: Finding) -> str:
    if len(finding.script) > _LONGEST_SCRIPT:
        return "Its reproducer is long. Pass --xcheck-out DIR to get it as a file."
    return f"To reproduce it:\n\n{finding.script}"
