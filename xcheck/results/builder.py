"""Turning a campaign's events into its report."""

import os
import platform
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import msgspec

from xcheck.results.baseline import Baseline
from xcheck.results.events import Agreed, Counted, Event, Found, Named
from xcheck.results.identity import deduplicated
from xcheck.results.schema import Finding, Report, Result
from xcheck.spec.files import SPECS, read_toml


def new_report(seed: int, settings: dict[str, Any]) -> Report:
    machine = {"platform": platform.platform(), "python": platform.python_version(), "cpus": str(os.cpu_count())}
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return Report(seed=seed, xcheck=_own_version(), created=created, settings=settings, machine=machine)


def _own_version() -> str:
    try:
        return version("xcheck-ops")
    except PackageNotFoundError:  # a checkout that runs without being installed
        return str(read_toml(SPECS.parent / "pyproject.toml", dict[str, Any])["project"]["version"])


def key_of(place: Result | Finding) -> str:
    """The key of the unit that this came from."""
    return f"{place.label} {place.api} {place.device} {place.mode}"


def _finding_key(finding: Finding) -> tuple[str, ...]:
    """The same if a unit is run again after a kill."""
    return key_of(finding), finding.id, finding.phase, finding.symptom, *finding.trigger


class ReportBuilder:
    """A listener. It starts from `report`, which is empty unless a run is resumed."""

    def __init__(self, report: Report, baselines: list[Baseline], unit_keys: Sequence[str] = ()) -> None:
        self.start, self.baselines = report, baselines
        self.order = {key: position for position, key in enumerate(unit_keys)}
        self.results = {key_of(result): result for result in report.results}
        self.findings = {_finding_key(finding): finding for finding in report.findings}
        self.devices = dict(report.devices)
        self.started = time.perf_counter()

    def __call__(self, event: Event) -> None:
        match event:
            case Named(place, name):
                self.devices[place] = name
            case Counted(unit, result):
                self.results[unit] = result
            case Found(_, finding, _):
                self.findings[_finding_key(finding)] = finding
            case Agreed(identity, api):
                for finding in self.findings.values():
                    if finding.id == identity:
                        finding.agree = sorted({*finding.agree, api})

    def report(self, complete: bool) -> Report:
        results = sorted(self.results.values(), key=self._position)
        findings = sorted(self.findings.values(), key=lambda one: (self._position(one), one.id))
        baselines = self.baselines if complete else []
        return msgspec.structs.replace(
            self.start,
            complete=complete,
            seconds=self.start.seconds + time.perf_counter() - self.started,
            devices=self.devices,
            results=results,
            findings=deduplicated(findings),
            stale=[one for baseline in baselines for one in baseline.stale(results, findings).values()],
        )

    def _position(self, place: Result | Finding) -> int:
        return self.order.get(key_of(place), len(self.order))
