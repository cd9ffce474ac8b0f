"""Counting what a unit checked."""

from collections import Counter
from itertools import chain

from xcheck.execute.judge import Verdict
from xcheck.results.baseline import cleared_key
from xcheck.results.schema import Result
from xcheck.search.coverage import PassedSample
from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, HUGE, VOCABULARY, Features
from xcheck.subject.protocol import Draw, Subject

_MOST_PENDING, _MOST_REASONS = 4096, 8


def _identity(batch: Batch) -> int:
    signature = [(stack.dtype, stack.ndim) for stack in batch.operands.values()]
    return hash((*batch.program.lines({}), *signature, batch.derivative, *batch.mapped.items()))


class Tally:
    """Adds to a Result. `watched` are the triggers of known entries: they are counted here and steer nothing."""

    def __init__(self, result: Result, subject: Subject, watched: list[Condition]) -> None:
        self.result, self.subject, self.watched = result, subject, watched
        self._features: Counter[str] = Counter()
        self._passed: Counter[Features] = Counter()
        self._sample = PassedSample()
        self._programs: set[int] = set()

    def add(self, draw: Draw, verdict: Verdict) -> None:
        result, status = self.result, draw.ruling.status
        checked = len(draw.batch) - len(verdict.unchecked)
        result.cases += checked
        if checked:
            self._programs.add(_identity(draw.batch))
            result.programs = len(self._programs)
        result.failures += len(verdict.failures)
        result.statuses[status] = result.statuses.get(status, 0) + checked
        if draw.batch.derivative and draw.ruling.has_answer:
            result.gradients += len(draw.batch) - len(verdict.unchecked | verdict.refusals.keys())
        apart = verdict.failures.keys() | verdict.refusals.keys() | verdict.unchecked
        if apart:
            self._passed.update(one for row, one in enumerate(draw.features) if row not in apart)
            self._features.update(chain.from_iterable(draw.features[row] for row in verdict.failures))
        else:
            self._passed.update(draw.features)
        if len(self._passed) > _MOST_PENDING:
            self.settle()

    def refused(self, what: str, cases: int) -> None:
        self.result.refused[what] = self.result.refused.get(what, 0) + cases

    def unconverted(self, reason: str, cases: int) -> None:
        reasons = self.result.unconverted
        reason = reason if reason in reasons or len(reasons) < _MOST_REASONS else "other reasons"
        reasons[reason] = reasons.get(reason, 0) + cases

    def close(self) -> None:
        self.settle()
        self.result.passed = self._sample.masks()
        counts = self._features
        self.result.features = {name: counts[name] for name in VOCABULARY if counts[name]}
        excused = CATEGORICAL.difference(*self.subject.choices.values()) | self.subject.impossible_features
        self.result.unreached = [name for name in VOCABULARY if not counts[name] and name not in excused | HUGE]

    def settle(self) -> None:
        """Count the pending sets of features, and let go of them."""
        self._sample.add(self._passed)
        by_count: dict[int, list[Features]] = {}
        for features, count in self._passed.items():
            by_count.setdefault(count, []).append(features)
        for count, sets in by_count.items():
            for name, times in Counter(chain.from_iterable(sets)).items():
                self._features[name] += times * count
        for condition in self.watched:
            key = cleared_key(condition)
            passed = sum(count for features, count in self._passed.items() if condition.holds(features))
            self.result.cleared[key] = self.result.cleared.get(key, 0) + passed
        self._passed.clear()
