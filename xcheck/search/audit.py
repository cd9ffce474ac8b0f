"""Before an API passes on known findings alone, each failure that it showed must lie inside one of their entries.

The search attributes a failure to a bug by the trigger that it worked out, which may be wider than the entry's, and
so may hide another bug. The audit only listens while the search runs, and steers nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xcheck.backends.contract import Ruling
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.results.baseline import Entry
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import Features
from xcheck.subject.failure import Failure
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.known import KnownBugs, describes, diagnose_apart


@dataclass(frozen=True)
class _Seen:
    case: Case
    failure: Failure
    features: Features
    ruling: Ruling


class Audit:
    def __init__(self, runner: Runner, known: KnownBugs) -> None:
        self.runner = runner
        self.entries = [entry for entry, _ in known.entries]
        # The smallest failure for each pass, symptom and set of entries that describe it.
        self._seen: dict[tuple[object, ...], _Seen] = {}

    def note(self, batch: Batch, ruling: Ruling, verdict: Verdict, history: list[Batch]) -> None:
        if not self.entries or (len(batch) > 1 and any(one.lethal for one in verdict.failures.values())):
            return  # the search finds out which of these cases killed the worker
        features = self.runner.subject.measure(batch)
        for row, failure in verdict.failures.items():
            key = failure.family, *(describes(entry, failure, features[row]) for entry in self.entries)
            case = batch.case(row)
            if key not in self._seen or case.elements < self._seen[key].case.elements:
                self._seen[key] = _Seen(case, failure.of_row(row), features[row], ruling)

    def diagnoses(self, matched: list[Entry]) -> Iterator[Diagnosis]:
        """Of the failures that none of `matched` describes. The caller adds to that list as it goes."""
        for seen in self._seen.values():
            while not any(describes(entry, seen.failure, seen.features) for entry in matched):
                before = len(matched)
                if diagnosis := self._diagnosis(seen, matched):
                    yield diagnosis
                if len(matched) == before:  # otherwise the case has shrunk into another known bug
                    break

    def _diagnosis(self, seen: _Seen, matched: list[Entry]) -> Diagnosis | None:
        failure = seen.failure
        diagnosis = diagnose_apart(self.runner, seen.case, failure, matched)
        self.runner.restart_worker()
        if diagnosis or failure.lethal or any(entry.flaky or entry.damages_memory for entry in matched):
            return diagnosis
        return Diagnosis(seen.case, (failure,), seen.ruling, seen.features, Condition(), confirmed=False)
