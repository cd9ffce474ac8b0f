"""The bugs that one search has found. Every failure ends here: inside one of them, as a new one, or unconfirmed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain

from xcheck.backends.contract import Ruling
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.search.steering import Steering
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import Features
from xcheck.subject.failure import Failure
from xcheck.subject.protocol import Draw
from xcheck.triage.confirm import REPEATS, Triage
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.examples import message_pattern
from xcheck.triage.shrink import essential

_MOST_BLAME_HUNTS = 3
_MOST_REPEAT_DOUBLINGS = 5
# The least share of batches that may still enter a bug's trigger, where another bug may sit.
_CHANCE, _CHANCE_IF_UNSTABLE = 0.15, 0.04
_SECOND_LOOKS = (3, 12, 48, 192, 768)  # which of the later failures inside a trigger are shrunk, to see if they are new
_FOCUSED_BATCHES = 40
_MOST_ASIDE = 3  # failures of one sort that wait for their turn while another is diagnosed
_PATIENCE_AFTER_A_STALL = 8


@dataclass
class _Bug:
    diagnosis: Diagnosis
    failed: int = 0  # later batches inside its trigger
    passed: int = 0

    def explains(self, failure: Failure, features: Features) -> bool:
        own = self.diagnosis.failure
        if self.diagnosis.scope.covers(failure.phase, failure.symptom, features):
            return True
        # A rough trigger misses much of its bug. The words of an error then say more.
        has_words = self.diagnosis.rough and failure.message != "" and not failure.lethal
        return has_words and own.family == failure.family and message_pattern(own) == message_pattern(failure)

    def accounts_for(self, unconfirmed: Diagnosis) -> bool:
        damaged = self.diagnosis.damages_memory and any(map(self.diagnosis.trigger.holds, unconfirmed.earlier))
        return damaged or self.explains(unconfirmed.failure, unconfirmed.features)


class BugTracker:
    def __init__(self, runner: Runner, steering: Steering, report: Callable[[Diagnosis], None]) -> None:
        self.runner, self.steering, self.report = runner, steering, report
        self.on_sighting: Callable[[Case, Failure], None] = lambda case, failure: None  # before it is diagnosed
        self.has_enough = False  # set once the search has failed so often that it ends
        self.bugs: list[_Bug] = []
        self.unconfirmed: list[Diagnosis] = []  # failures that no fresh process showed again
        self.slow_cases = 0  # suspected hangs that did end
        self._blame_hunts = 0
        self._has_stalled = False

    @property
    def may_spoil_workers(self) -> bool:
        return any(bug.diagnosis.damages_memory for bug in self.bugs)

    def passed(self, draw: Draw) -> None:
        """A trigger in which most batches pass is wider than its bug, and avoiding it would hide others."""
        for bug in self.bugs:
            trigger, chances = bug.diagnosis.trigger, self.steering.chances
            if bug.diagnosis.damages_memory and any(map(trigger.holds, draw.features)):
                self.runner.restart_worker()  # or every later failure in this process would be put down to it
                chances[trigger] = min(2 * chances[trigger], _CHANCE_IF_UNSTABLE)  # a pass makes up for one death
            elif not bug.diagnosis.unstable and trigger.holds(draw.features[0]):
                bug.passed += 1
                self._reopen(bug)

    def failed(self, draw: Draw, verdict: Verdict, history: list[Batch]) -> Verdict:
        """`history` is what the worker had run before. Returns the verdict to count."""
        if self.has_enough:
            return verdict
        death = next((failure for failure in verdict.failures.values() if failure.lethal), None)
        if len(draw.batch) == 1 or death is None:
            self._follow_up(draw, verdict, history)
            return verdict
        # Which case killed the worker? Those after it go unchecked.
        counted = Verdict()
        for row in range(len(draw.batch)):
            single, earlier = draw.select([row]), self.runner.earlier_batches()
            if failure := (alone := self.runner.run(single.batch, draw.ruling)).failures.get(0):
                counted.failures[row] = failure
                self._follow_up(single, alone, earlier)
                if failure.lethal:
                    return replace(counted, unchecked=set(range(row + 1, len(draw.batch))))
        if not any(self._bug_behind(death, features) for features in draw.features):
            self._not_reproduced(draw, {0: death}, history)
        return counted

    def close(self, cases: int) -> None:
        """Report what failed during the search, has not failed since, and is no other bug's doing."""
        left = [one for one in self.unconfirmed if not any(bug.accounts_for(one) for bug in self.bugs)]
        for diagnosis in sorted(left, key=lambda one: one.case.elements):
            shown = sum(one.shown for one in left if one.failure.family == diagnosis.failure.family)
            self.report(replace(diagnosis, shown=shown, runs=max(cases, shown)))

    @contextmanager
    def watching(self, expected: Failure | None = None) -> Iterator[None]:
        """Afterwards, follow up whatever fails in this block, other than in the way of `expected`."""
        aside: list[tuple[Draw, Verdict, list[Batch]]] = []

        def note(batch: Batch, ruling: Ruling, verdict: Verdict, history: list[Batch]) -> None:
            waiting = [failure.family for _, one, _ in aside for failure in list(one.failures.values())[:1]]
            others = {
                row: failure
                for row, failure in verdict.failures.items()
                if (expected is None or not _is_alike(failure, expected))
                and (expected is None or waiting.count(failure.family) < _MOST_ASIDE)
            }
            draw = Draw(batch, self.runner.subject.measure(batch) if others else [], ruling)
            if any(not self._bug_behind(failure, draw.features[row]) for row, failure in others.items()):
                aside.append((draw, Verdict(others), history))

        with self.runner.listening(note):
            yield
        for draw, verdict, history in aside:
            self.failed(draw, verdict, history)

    def _bug_behind(self, failure: Failure, features: Features) -> _Bug | None:
        return next((bug for bug in self.bugs if bug.explains(failure, features)), None)

    def _follow_up(self, draw: Draw, verdict: Verdict, history: list[Batch]) -> None:
        pending = dict(verdict.failures)
        row, failure = next(iter(pending.items()))
        if bug := self._bug_behind(failure, draw.features[row]):
            self._seen_again(bug, draw.batch.case(row), failure)
        # A case may shrink into another bug than its own. It is then still pending, and goes round again.
        while pending := {row: one for row, one in pending.items() if not self._bug_behind(one, draw.features[row])}:
            row, failure = next(iter(pending.items()))
            alike = {row: one for row, one in pending.items() if one.family == failure.family}
            diagnosis = self._diagnose(draw.batch.case(row), failure, draw.features[row])
            if diagnosis is None:
                self._not_reproduced(draw, alike, history)
            if diagnosis is None or diagnosis.rough or diagnosis.unstable:  # its trigger cannot tell its cases
                pending = {row: one for row, one in pending.items() if row not in alike}
            self.runner.restart_worker()
            if self.has_enough:
                return

    def _diagnose(self, case: Case, failure: Failure, features: Features) -> Diagnosis | None:
        rivals = [one.diagnosis.trigger for one in self.bugs if one.diagnosis.failure.family == failure.family]
        taken = [trigger for trigger in rivals if not trigger.holds(features)]
        # Failures that keep slipping away suggest a rare race, which takes more runs to see.
        repeats = REPEATS << (0 if failure.lethal else min(len(self.unconfirmed), _MOST_REPEAT_DOUBLINGS))
        self.on_sighting(case, failure)
        with self.watching(failure):
            diagnosis = Triage(self.runner, failure, taken, repeats).diagnose(case)
            if diagnosis is not None:
                self._record(diagnosis)
        return diagnosis

    def _seen_again(self, bug: _Bug, case: Case, failure: Failure) -> None:
        bug.failed += 1
        if costs_a_worker := failure.lethal or failure.loses_device:
            bug.passed = 0
            self.steering.chances[bug.diagnosis.trigger] /= 2
        if costs_a_worker or bug.diagnosis.unstable:
            self.runner.restart_worker()
            return
        self._reopen(bug)
        if bug.failed in _SECOND_LOOKS and not bug.diagnosis.rough:
            with self.watching(failure):
                minimal = Triage(self.runner, failure).minimise(case)
            features = self.runner.features_of(minimal)
            if not self._bug_behind(failure, features):
                self._diagnose(minimal, failure, features)

    def _reopen(self, bug: _Bug) -> None:
        share_passing = bug.passed / (bug.passed + bug.failed + 3)
        self.steering.chances[bug.diagnosis.trigger] = max(_least_chance(bug.diagnosis), share_passing)

    def _not_reproduced(self, draw: Draw, failures: dict[int, Failure], history: list[Batch]) -> None:
        """These rows failed in one way, and the first of them does not fail in a fresh process."""
        row, failure = next(iter(failures.items()))
        if failure.symptom == "hang" and not self._really_hung(draw, failure, history):
            self.slow_cases += 1
            return
        earlier = frozenset(chain(draw.features, *map(self.runner.subject.measure, history)))
        case, features = draw.batch.case(row), draw.features[row]
        seen = (failure.of_row(row),)
        sighting = Diagnosis(case, seen, draw.ruling, features, Condition(), len(failures), earlier=earlier)
        sighting = replace(sighting, confirmed=False, unstable=True)
        if not any(bug.accounts_for(sighting) for bug in self.bugs) and not self._blame(failure, history, draw):
            self.unconfirmed.append(sighting)

    def _really_hung(self, draw: Draw, failure: Failure, history: list[Batch]) -> bool:
        """A batch that is quick in a fresh process may have met a pause. So it takes a second, far longer one."""
        triage = Triage(self.runner, failure)
        if triage.fails_after([], draw.batch):
            return False
        if self._has_stalled:
            return True
        self._has_stalled = True
        self.runner.patience *= _PATIENCE_AFTER_A_STALL
        return Triage(self.runner, failure, time_factor=1).fails_after(history, draw.batch) is not None

    def _blame(self, failure: Failure, history: list[Batch], victim: Draw) -> bool:
        """Look for the one earlier case that makes `victim` fail. True if there is one."""
        if self._blame_hunts == _MOST_BLAME_HUNTS or failure.symptom == "hang":
            return False
        self._blame_hunts += 1
        diagnosis = Triage(self.runner, failure).blame_earlier(history, victim.batch)
        self.runner.restart_worker()
        # If the plainest case will do, the later one only shows whatever is left in memory. A table has rank 2.
        if diagnosis is None or essential(diagnosis.features) <= {"rank>=2"}:
            return False
        if self.runner.rule_on(diagnosis.case).status == "unspecified" and not diagnosis.case.derivative:
            self.steering.chances[diagnosis.trigger] = 0  # the docs allow it even to do damage
        else:
            self._record(diagnosis)
        return True

    def _record(self, diagnosis: Diagnosis) -> None:
        self.bugs.append(_Bug(diagnosis))
        self.steering.chances[diagnosis.trigger] = _least_chance(diagnosis)
        if diagnosis.failure.loses_device:
            self.steering.spoil_device.add(diagnosis.trigger)
        self.report(diagnosis)
        # What is refused here may be silently wrong next door. Looking is too costly where each shape is compiled.
        is_cheap = self.runner.pace.shapes_are_cheap and not diagnosis.failure.loses_device
        if diagnosis.failure.symptom == "error" and is_cheap:
            self.steering.focus += [diagnosis.trigger] * _FOCUSED_BATCHES


def _is_alike(failure: Failure, expected: Failure) -> bool:
    """A hang shrinks with so little time that slow cases seem to hang too, in any pass."""
    return failure.family == expected.family or failure.symptom == expected.symptom == "hang"


def _least_chance(diagnosis: Diagnosis) -> float:
    if diagnosis.failure.symptom == "hang":
        return 0
    tells_little = diagnosis.unstable or diagnosis.failure.loses_device or diagnosis.failure.symptom == "refused_dtype"
    return _CHANCE_IF_UNSTABLE if tells_little else _CHANCE
