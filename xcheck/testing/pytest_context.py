"""A pytest run as the context of searches: its options, its cache of failures, and its one report."""

import contextlib
import hashlib
import io
import shutil
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytest

from xcheck.config import Config, load_config
from xcheck.errors import UsageError, XcheckError, printable
from xcheck.execute.unit import Unit
from xcheck.report.finding_text import finding_title
from xcheck.report.folder import ReportFolder, npy_bytes
from xcheck.report.text import plural
from xcheck.results.baseline import read_baseline, update_baseline
from xcheck.results.merge import combined
from xcheck.results.schema import Finding, Report
from xcheck.spec.case import Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.dtypes import Array
from xcheck.spec.files import write_whole
from xcheck.subject.protocol import Subject
from xcheck.testing.context import Context
from xcheck.testing.pytest_state import KEPT


def config_of(run: pytest.Config) -> Config:
    given = {name: run.getoption(f"xcheck_{name}") for name in Config.__struct_fields__}
    for name in ("baseline", "out"):  # a test may change the working directory
        given[name] = given[name] and str(run.invocation_params.dir / given[name])
    config = load_config(run.rootpath).overridden(**given)
    if run.getoption("xcheck_update_baseline") and config.baseline is None:
        raise UsageError("--xcheck-update-baseline needs --xcheck-baseline FILE")
    return config


class RunContext(Context):
    def __init__(self, run: pytest.Config) -> None:
        self.run, self.config = run, config_of(run)
        self.updating = run.getoption("xcheck_update_baseline")


class TestContext(RunContext):
    def __init__(self, item: pytest.Item) -> None:
        super().__init__(item.config)
        self.item, self.test = item, item.nodeid
        self.kept = item.stash.setdefault(KEPT, [])
        self.cache: pytest.Cache | None = getattr(item.config, "cache", None)
        self.number = len(self.kept)  # a test may hold several checks

    def _folder(self, unit: Unit) -> Path | None:
        key = hashlib.sha256(f"{self.item.nodeid} {self.number} {unit.key}".encode()).hexdigest()[:16]
        with contextlib.suppress(OSError):  # a read-only checkout has no memory
            return self.cache.mkdir("xcheck") / key if self.cache else None
        return None

    def show(self, line: str) -> None:
        capture = self.run.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
            super().show(f"\n{line}")

    def earlier_failures(self, unit: Unit, subject: Subject) -> tuple[Case, ...]:
        if (folder := self._folder(unit)) is None:
            return ()
        try:
            stored = msgspec.json.decode((folder / "cases.json").read_bytes(), type=list[StoredCase])
            return tuple(subject.load(case, folder) for case in stored)
        except (OSError, ValueError):  # it is only a cache
            return ()

    def keep(self, unit: Unit, report: Report, files: dict[str, Array]) -> None:
        arrays = {name: npy_bytes(array).hex() for name, array in files.items() if self.config.out}
        self.kept.append({"report": msgspec.json.encode(report).decode(), "arrays": arrays})
        if (folder := self._folder(unit)) is not None:
            with contextlib.suppress(XcheckError, OSError):
                shutil.rmtree(folder, ignore_errors=True)
                if failing := [finding.case for finding in report.findings if not finding.known]:
                    ReportFolder(folder).save_arrays(files)
                    write_whole(folder / "cases.json", msgspec.json.encode(failing))


def _in_test(finding: Finding) -> str:
    return f" in {finding.test}" if finding.test else ""


def conclude(session: pytest.Session, kept: list[dict[str, Any]]) -> list[str]:
    """Write the report and the baseline, where asked. Returns the lines for pytest's summary."""
    reports = [msgspec.json.decode(one["report"], type=Report) for one in kept]
    reports.sort(key=lambda one: [(result.label, result.api) for result in one.results])
    report = combined(reports)
    results, findings = report.results, report.findings
    notes = [f"{plural(sum(result.cases for result in results), 'case')} checked"]
    notes += [f"known: {finding_title(one)} · {one.when} ({one.id}){_in_test(one)}" for one in findings if one.known]
    try:
        context = RunContext(session.config)
        config = context.config
        report.settings = {"strict": config.strict}
        baselines = context.baselines(config, shipped=True)
        report.stale = [one for baseline in baselines for one in baseline.stale(results, findings).values()]
        notes += [f"no longer fails: {one.api} with {', '.join(one.trigger)} ({one.file})" for one in report.stale]
        if config.out is not None:
            folder = ReportFolder.claim(None, config.root)
            arrays = {name: text for one in kept for name, text in one["arrays"].items()}
            folder.save_arrays({name: np.load(io.BytesIO(bytes.fromhex(text))) for name, text in arrays.items()})
            folder.save(report)
            folder.release()
            notes.append(f"report in {folder.path}")
        if context.updating and config.baseline is not None:
            added, dropped = update_baseline(read_baseline(Path(config.baseline), missing_ok=True), results, findings)
            notes.append(f"{config.baseline}: added {plural(added, 'finding')}, dropped {dropped} stale")
    except XcheckError as error:
        session.exitstatus = pytest.ExitCode.USAGE_ERROR
        notes.append(f"error: {error}")
    return list(map(printable, notes))
