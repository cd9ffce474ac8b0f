"""The faults that one search has found, and what to do about each further failure."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from xcheck.campaign.causes import is_new_cause
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.judge import Failure, Verdict
from xcheck.campaign.steering import Steering
from xcheck.campaign.stream import Draw
from xcheck.campaign.triage import REPEATS, Diagnosis, Triage
from xcheck.spec.case import Batch, Case
from xcheck.spec.vocabulary import Features

_MOST_UNCONFIRMED, _MOST_BLAME_HUNTS = 25, 3
# The least share of batches that may still enter a fault's trigger, where another fault may sit.
_OPENNESS, _UNSTABLE_OPENNESS = 0.15, 0.04
_SECOND_LOOKS = (3, 12, 48, 192, 768)  # which of the later failures inside a trigger are shrunk, to see if they are new
_FOCUSED_BATCHES = 40


@dataclass
class _Fault:
    diagnosis: Diagnosis
    failed: int = 0  # later batches inside its trigger
    passed: int = 0

    def explains(self, failure: Failure, features: Features) -> bool:
        own = self.diagnosis.failure
        # A rough trigger misses much of its fault. The words of an error then say more.
        same_words = self.diagnosis.rough and failure.symptom == "error" and _words(own) == _words(failure)
        return own.family == failure.family and (same_words or self.diagnosis.trigger.holds(features))


def _words(failure: Failure) -> str:
    return re.sub(r"\d+", "", failure.message)


class Casebook:
    def __init__(self, examiner: Examiner, steering: Steering, report: Callable[[Diagnosis], None]) -> None:
        self.examiner, self.steering, self.report = examiner, steering, report
        self.faults: list[_Fault] = []
        self.unconfirmed = 0  # failures that no fresh process showed again
        self.slow_cases = 0  # suspected hangs that did end
        self._blame_hunts = 0

    def passed(self, draw: Draw) -> None:
        """A trigger in which most batches pass is wider than its fault, and avoiding it would hide others."""
        for fault in self.faults:
            if not fault.diagnosis.unstable and fault.diagnosis.trigger.holds(draw.features[0]):
                fault.passed += 1
                self._reopen(fault)

    def failed(self, draw: Draw, verdict: Verdict, history: list[Batch]) -> Verdict:
        """`history` is what the worker had run before. Returns the verdict to count."""
        first = next(iter(verdict.failures.values()))
        if len(draw.batch) == 1 or not any(failure.lethal for failure in verdict.failures.values()):
            self._follow_up(draw, verdict, history)
            return verdict
        # Which case killed the worker? Those after it go unchecked.
        for row in range(len(draw.batch)):
            single = draw.select([row])
            if (alone := self.examiner.examine(single.batch, draw.ruling)).failures:
                self._follow_up(single, alone, history)
                return Verdict({row: alone.failures[0]}, unchecked=set(range(row + 1, len(draw.batch))))
        self._blame_earlier(first, history, draw.batch)
        return Verdict()

    def _follow_up(self, draw: Draw, verdict: Verdict, history: list[Batch]) -> None:
        explained = None
        for row, failure in verdict.failures.items():
            if fault := next((one for one in self.faults if one.explains(failure, draw.features[row])), None):
                explained = explained or (fault, draw.batch.case(row), failure)
            elif self.unconfirmed < _MOST_UNCONFIRMED:
                if not self._diagnose(draw.batch.case(row), failure, draw.features[row]):
                    self._blame_earlier(failure, history, draw.batch)
                self.examiner.start_afresh()
                return
        if explained:
            self._seen_again(*explained)

    def _diagnose(self, case: Case, failure: Failure, features: Features) -> bool:
        rivals = [one.diagnosis.trigger for one in self.faults if one.diagnosis.failure.family == failure.family]
        taken = [trigger for trigger in rivals if not trigger.holds(features)]
        # Failures that keep slipping away suggest a rare race, which takes more runs to see.
        repeats = REPEATS << min(self.unconfirmed, 0 if failure.lethal else 5)
        diagnosis = Triage(self.examiner, failure, taken, repeats).diagnose(case)
        if diagnosis is not None:
            self._record(diagnosis)
        return diagnosis is not None

    def _seen_again(self, fault: _Fault, case: Case, failure: Failure) -> None:
        fault.failed += 1
        if failure.lethal:
            fault.passed = 0
            self.steering.openness[fault.diagnosis.trigger] /= 2
        if failure.lethal or fault.diagnosis.unstable:
            self.examiner.start_afresh()
            return
        self._reopen(fault)
        if fault.failed in _SECOND_LOOKS and not fault.diagnosis.rough:
            minimal = Triage(self.examiner, failure, []).minimise(case)
            (features,) = self.examiner.measure(minimal.batch)
            if not any(one.explains(failure, features) for one in self.faults):
                self._diagnose(minimal, failure, features)

    def _reopen(self, fault: _Fault) -> None:
        self.steering.openness[fault.diagnosis.trigger] = max(
            _OPENNESS, fault.passed / (fault.passed + fault.failed + 3)
        )

    def _blame_earlier(self, failure: Failure, history: list[Batch], victim: Batch) -> None:
        if failure.symptom == "hang":
            self.slow_cases += 1
            return
        diagnosis = None
        if self._blame_hunts < _MOST_BLAME_HUNTS:
            self._blame_hunts += 1
            diagnosis = Triage(self.examiner, failure, []).blame_earlier(history, victim)
            self.examiner.start_afresh()
        if diagnosis is None:
            self.unconfirmed += 1
        elif self.examiner.rule_on(diagnosis.case).status == "unspecified" and not diagnosis.case.derivative:
            self.steering.openness[diagnosis.trigger] = 0  # the docs allow it even to do damage
        elif not any(one.diagnosis.trigger.holds(diagnosis.features) for one in self.faults):
            self._record(diagnosis)

    def _record(self, diagnosis: Diagnosis) -> None:
        is_new = is_new_cause(diagnosis, [one.diagnosis for one in self.faults])
        self.faults.append(_Fault(diagnosis))
        symptom, pace = diagnosis.failure.symptom, self.examiner.contract.pace
        openness = 0 if symptom == "hang" else _UNSTABLE_OPENNESS if diagnosis.unstable else _OPENNESS
        self.steering.openness[diagnosis.trigger] = openness
        if is_new:
            self.report(diagnosis)
        # What is refused here may be silently wrong next door. Looking is too dear where each shape is compiled.
        if is_new and symptom == "error" and pace.shapes_per_signature == pace.batches_per_shape == 1:
            self.steering.focus += [diagnosis.trigger] * _FOCUSED_BATCHES
