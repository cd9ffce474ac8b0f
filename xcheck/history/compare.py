"""What changed between two reports: findings and behaviours."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from xcheck.backends.dialect import device_kind
from xcheck.results.baseline import cleared_key
from xcheck.results.identity import accounts_for, scope_of
from xcheck.results.schema import Finding, Observation, Report, Result, Timing
from xcheck.search.coverage import sets_inside
from xcheck.spec.conditions import Condition
from xcheck.spec.probe import ACCEPTS, DIES, GARBAGE
from xcheck.spec.vocabulary import VOCABULARY

_PASSES_NEEDED = 5  # cases, each with other features, inside a trigger
_UNCHECKED_ACCESS = {DIES, GARBAGE}

Placed = TypeVar("Placed", Result, Timing)


class Counterparts(Generic[Placed]):
    """What one report has at a place of another: of the same label if it has that, else of any build of the backend."""

    def __init__(self, items: Sequence[Placed]) -> None:
        self._at: dict[tuple[str, ...], list[Placed]] = {}
        self._labels: set[str] = {item.label for item in items}
        for item in items:
            self._at.setdefault(_key(item), []).append(item)

    def of(self, place: Result | Finding | Timing) -> list[Placed]:
        there = self._at.get(_key(place), [])
        return [item for item in there if item.label == place.label or place.label not in self._labels]


def _key(place: Result | Finding | Timing) -> tuple[str, ...]:
    job = (place.workload, place.size, place.phase) if isinstance(place, Timing) else ()
    return place.backend, device_kind(place.device), place.mode, place.api, *job


@dataclass(frozen=True)
class Noted:
    """A finding of one report, with what the other has to say of it."""

    finding: Finding
    passes: int  # how many cases inside its trigger the other run is known to have passed
    covered: bool  # whether those are enough to say that the bug is not there
    ran: bool  # whether the other run tried its API at all


@dataclass(frozen=True)
class Changed:
    result: Result
    before: Observation
    after: Observation

    @property
    def breaks(self) -> bool:
        """Nobody can have relied on a crash or on garbage, and the right answer for a valid input harms nobody."""
        return self.before.behaviour not in _UNCHECKED_ACCESS and self.after.behaviour != ACCEPTS


@dataclass
class Changes:
    apis: int = 0  # that both runs checked
    new: list[Noted] = field(default_factory=list)
    fixed: list[Noted] = field(default_factory=list)
    not_retested: list[Noted] = field(default_factory=list)
    remaining: list[Finding] = field(default_factory=list)
    behaviours: list[Changed] = field(default_factory=list)

    def worse(self, strict: bool) -> bool:
        """A known finding that the earlier run could have missed is no news."""
        new = any(strict or one.covered or not one.finding.known for one in self.new)
        return new or any(change.breaks for change in self.behaviours)


class _Run:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.results = Counterparts([result for result in report.results if result.cases])
        self._labels = {one.label for one in report.results} | {one.label for one in report.findings}

    def rivals(self, finding: Finding) -> list[Finding]:
        """This run's findings on the build that stands for that of `finding`."""
        return [one for one in self.report.findings if finding.label == one.label or finding.label not in self._labels]

    def passes(self, finding: Finding, condition: Condition) -> int:
        """A lower bound on the cases that passed, inside `condition`, at the place of `finding`."""
        return min(
            (
                max(sets_inside(result.passed, condition), result.cleared.get(cleared_key(condition), 0))
                for result in self.results.of(finding)
            ),
            default=0,
        )


def compare_runs(earlier: Report, later: Report) -> Changes:
    before, after = _Run(earlier), _Run(later)
    changes = Changes(apis=sum(bool(result.cases and before.results.of(result)) for result in later.results))
    for finding in later.findings:
        noted, rivals = _noted(finding, after, before), before.rivals(finding)
        # A bug that has spread to inputs which used to pass is new, though it takes in an old one.
        if any(accounts_for(old, finding) or (accounts_for(finding, old) and not noted.covered) for old in rivals):
            changes.remaining.append(finding)
        else:
            changes.new.append(noted)
    for finding in earlier.findings:
        if not any(accounts_for(finding, one) or accounts_for(one, finding) for one in after.rivals(finding)):
            noted = _noted(finding, before, after)
            (changes.fixed if noted.covered else changes.not_retested).append(noted)
    for result in later.results:
        for old in before.results.of(result):
            changes.behaviours += _changed_behaviours(old, result)
    return changes


def _noted(finding: Finding, own: _Run, other: _Run) -> Noted:
    needed = math.ceil(_PASSES_NEEDED * finding.runs / max(1, finding.shown))
    condition = _decisive_condition(finding, own, other)
    passes = other.passes(finding, condition)
    covered = passes >= needed and own.passes(finding, condition) < needed
    return Noted(finding, passes, covered, bool(other.results.of(finding)))


def _decisive_condition(finding: Finding, own: _Run, other: _Run) -> Condition:
    """A trigger need not be enough for its bug, and a pass says nothing where the buggy build passed too.

    So it is narrowed with features of the minimal case, until that build has next to no passes inside it. Of two
    features that do so equally well, the one that the other run met more often can tell more.
    """
    condition = scope_of(finding).trigger
    while (passes := own.passes(finding, condition)) >= _PASSES_NEEDED:
        narrower = [
            Condition.of([*condition.terms, frozenset([name])]) for name in finding.features if name in VOCABULARY
        ]
        best = min(narrower, key=lambda one: (own.passes(finding, one), -other.passes(finding, one)), default=condition)
        if own.passes(finding, best) >= passes:
            break
        condition = best
    return condition


def _changed_behaviours(old: Result, new: Result) -> Iterator[Changed]:
    before = {observation.topic: observation for observation in old.observations}
    for after in new.observations:
        if after.topic in before:
            names = {before[after.topic].behaviour, after.behaviour}
            # One unchecked access kills, gives garbage or seems to drop a write, as chance has it.
            if len(names) > 1 and not names <= _UNCHECKED_ACCESS | {"drops"}:
                yield Changed(new, before[after.topic], after)
