"""Turning a campaign's events into its report."""

import os
import platform
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import msgspec

from xcheck.campaign.baseline import Baseline, judged
from xcheck.campaign.events import Agreed, Counted, Event, Found
from xcheck.campaign.model import Finding, Report, Result
from xcheck.campaign.unit import Unit
from xcheck.spec.conditions import Condition


def new_report(seed: int, settings: dict[str, Any]) -> Report:
    machine = {"platform": platform.platform(), "python": platform.python_version(), "cpus": str(os.cpu_count())}
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return Report(seed=seed, xcheck=version("xcheck-ops"), created=created, settings=settings, machine=machine)


def key_of(place: Result | Finding) -> str:
    """The key of the unit that this came from."""
    return f"{place.label} {place.api} {place.device} {place.mode}"


class Ledger:
    """A listener. It starts from `report`, which is empty unless a run is resumed."""

    def __init__(self, report: Report, baselines: list[Baseline], units: Sequence[Unit] = ()) -> None:
        self.start, self.baselines = report, baselines
        self.order = {unit.key: position for position, unit in enumerate(units)}
        self.results = {key_of(result): result for result in report.results}
        self.findings = {(key_of(finding), finding.id): finding for finding in report.findings}
        self.started = time.perf_counter()

    def __call__(self, event: Event) -> None:
        match event:
            case Counted(unit, result):
                self.results[unit] = result
            case Found(unit, finding, _):
                self.findings[unit, finding.id] = finding
            case Agreed(identity, api):
                for finding in self.findings.values():
                    if finding.id == identity:
                        finding.agree = sorted({*finding.agree, api})

    def report(self, complete: bool) -> Report:
        results = sorted(self.results.values(), key=self._position)
        findings = sorted(self.findings.values(), key=lambda one: (self._position(one), one.id))
        findings = [judged(finding, self.baselines) for finding in findings]
        stale = [one for baseline in self.baselines for one in baseline.stale(results, findings).values()]
        return msgspec.structs.replace(
            self.start,
            complete=complete,
            seconds=self.start.seconds + time.perf_counter() - self.started,
            results=results,
            findings=arranged(findings),
            stale=stale if complete else [],
        )

    def _position(self, place: Result | Finding) -> int:
        return self.order.get(key_of(place), len(self.order))


def arranged(findings: list[Finding]) -> list[Finding]:
    """One finding for each cause, the new ones first, each with the path of its reproducer."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda one: (one.like is not None, one.rough, one.rough * len(one.trigger))):
        if first := next((one for one in kept if _same_cause(one, finding)), None):
            first.also = sorted({*first.also, finding.api, *finding.also} - {first.api})
        else:
            kept.append(msgspec.structs.replace(finding))
    backends = list(dict.fromkeys(finding.label for finding in findings))
    kept.sort(key=lambda one: (one.known, backends.index(one.label)))
    seen: dict[str, int] = {}
    for finding in kept:  # two releases in one run share their ids
        seen[finding.id] = seen.get(finding.id, 0) + 1
        finding.reproducer = f"reproducers/{finding.id}{f'-{seen[finding.id]}' * (seen[finding.id] > 1)}.py"
    return kept


def _same_cause(first: Finding, other: Finding) -> bool:
    """Whether `other` is the fault of `first`, seen through another form of the API or through a rough trigger."""

    def setting(one: Finding) -> tuple[object, ...]:
        return one.label, one.like or one.api, one.device, one.mode, one.symptom, one.known

    if setting(first) != setting(other):
        return False
    if other.rough and other.known and (first.phase, first.reason) == (other.phase, other.reason):
        return True
    if first.api == other.api:
        return False
    if first.missing_check and first.missing_check == other.missing_check:
        return True
    return first.phase == other.phase and Condition.parse(first.trigger).holds(frozenset(other.features))
