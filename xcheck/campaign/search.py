"""The search of one unit. Given a seed and a number of cases, it does the same wherever it runs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from itertools import chain

from xcheck.campaign.behaviours import observe
from xcheck.campaign.causes import is_new_cause
from xcheck.campaign.events import Counted, Found, Listener
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.findings import describe, place_of
from xcheck.campaign.judge import Failure, Verdict
from xcheck.campaign.model import Result
from xcheck.campaign.stream import Draw, Stream
from xcheck.campaign.tally import Tally
from xcheck.campaign.throttle import SizeThrottle
from xcheck.campaign.triage import Diagnosis, Triage
from xcheck.campaign.unit import Unit
from xcheck.generate.probes import index_probes, other_probes
from xcheck.generate.recipe import Dice
from xcheck.generate.space import Size
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, Features

_REPORT_SECONDS = 0.25
_MOST_UNCONFIRMED, _MOST_BLAME_HUNTS = 25, 3
# The share of batches that may still enter a fault's trigger, where another fault may sit.
_OPENNESS, _LETHAL_OPENNESS = 0.15, 0.04
_SECOND_LOOKS = (3, 12, 48, 192, 768)  # which of the later failures inside a trigger are shrunk, to see if they are new


@dataclass(frozen=True)
class Budget:
    """Neither means the default number of cases in the dialect."""

    cases: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class SearchJob:
    unit: Unit
    seed: int = 0
    budget: Budget = Budget()
    size: Size = "all"
    watched: tuple[Condition, ...] = ()
    first: tuple[Case, ...] = ()  # cases that failed in an earlier run, to try before any other
    most_faults: int = 40

    def run(self, emit: Listener) -> None:
        with Examiner(self.unit) as examiner:
            Search(self, examiner, emit).run()


@dataclass
class _Fault:
    diagnosis: Diagnosis
    repeats: int = 0  # later batches that failed inside its trigger

    def explains(self, failure: Failure, features: Features) -> bool:
        return self.diagnosis.failure.family == failure.family and self.diagnosis.trigger.holds(features)


class Search:
    def __init__(self, job: SearchJob, examiner: Examiner, emit: Listener) -> None:
        self.job, self.unit, self.examiner, self.emit = job, job.unit, examiner, emit
        unit = job.unit
        self.result = Result(**place_of(unit, examiner.version), label=unit.backend.label, like=unit.api.like)
        self.tally = Tally(self.result, examiner.space, list(job.watched))
        self.stream = Stream(examiner, job.size, Dice(job.seed, unit.backend.name, unit.api.name, unit.mode))
        self.faults: list[_Fault] = []
        self.ids: set[str] = set()
        self.refusals: dict[Condition, int] = {}
        self.blame_hunts = self.slow_cases = 0
        self.started = time.perf_counter()
        self.set_aside = 0.0  # seconds that do not count against the budget

    def run(self) -> None:
        api, result = self.unit.api, self.result
        if api.applies(self.examiner.version, self.unit.device):
            with self._off_the_clock():
                self._probe()
                self._replay()
            self._search()
            self.tally.close()
        else:
            result.skipped = f"needs {self.unit.backend.name}{api.versions}"
        result.seconds = time.perf_counter() - self.started
        self.emit(Counted(self.unit.key, result))

    def _probe(self) -> None:
        examiner, space = self.examiner, self.examiner.space
        if self.unit.own and not examiner.contract.has_silences:
            return
        pace = examiner.contract.pace
        wanted = pace.all_probes and not (self.unit.api.like and pace.batches_per_shape > 1)  # a shape is a compile
        probes = chain(other_probes(space) if wanted else (), index_probes(space))
        self.result.observations = observe(examiner, probes)
        examiner.contract.learn({one.topic: one.behaviour for one in self.result.observations})

    def _replay(self) -> None:
        for case in self.job.first:
            (features,) = self.examiner.measure(case.batch)
            if (
                case.op == self.examiner.space.op
                and (ruling := self.examiner.rule_on(case, features)).status != "not_run"
            ):
                self._check(Draw(case.batch, [features], ruling))

    def _search(self) -> None:
        budget, result = self.job.budget, self.result
        # Other forms of an API share its kernel, and so need fewer cases.
        default = int(self.examiner.contract.pace.cases * self.unit.api.effort) // (3 if self.unit.api.like else 1)
        cases = max(default, 1) if budget == Budget() else budget.cases
        if cases == 0:
            return
        reported, fruitless = 0.0, 0
        throttle = SizeThrottle(budget.seconds if self.job.size == "all" else None)
        for draw in self.stream:
            if cases is not None and len(draw.batch) > cases - result.cases:
                rows = list(range(max(1, cases - result.cases)))
                draw = Draw(draw.batch.select(rows), draw.features[: len(rows)], draw.ruling)
            before = result.cases
            unconfirmed_hangs = self.slow_cases
            self._check(draw)
            fruitless = fruitless + 1 if result.cases == before else 0
            result.seconds = time.perf_counter() - self.started
            throttle.note(draw.batch, result.seconds - self.set_aside, too_slow=self.slow_cases > unconfirmed_hangs)
            self.stream.most_elements = throttle.most_elements
            if (
                (cases is not None and result.cases >= cases)
                or (budget.seconds is not None and result.seconds - self.set_aside >= budget.seconds and result.cases)
                or fruitless > self.examiner.contract.pace.triage_calls
                or len(self.faults) >= self.job.most_faults
            ):
                return
            if result.seconds - reported > _REPORT_SECONDS:
                reported, so_far = result.seconds, copy(result)
                so_far.complete, so_far.observations = False, []
                self.emit(Counted(self.unit.key, so_far))

    def _check(self, draw: Draw) -> None:
        examiner = self.examiner
        examiner.keep_history_short()
        history, earlier = examiner.history, len(examiner.history)
        verdict = examiner.examine(draw.batch, draw.ruling)
        died = any(failure.lethal for failure in verdict.failures.values())
        if verdict.refusals:
            self._note_refusals(draw, verdict)
        if verdict.failures:
            with self._off_the_clock():
                if died and len(draw.batch) > 1:
                    verdict = self._one_at_a_time(draw, verdict, history[:earlier])
                else:
                    self._follow_up(draw, verdict, history[:earlier])
        elif verdict.unchecked - verdict.refusals.keys():
            examiner.start_afresh()  # it strayed from its usual behaviour, perhaps into other memory
            self._close_in(draw.ruling.about)
        self.tally.add(draw, verdict)

    def _one_at_a_time(self, draw: Draw, deadly: Verdict, history: list[Batch]) -> Verdict:
        """Find the case of a batch that killed the worker. Those after it go unchecked."""
        for row, features in enumerate(draw.features):
            single = Draw(draw.batch.select([row]), [features], draw.ruling)
            if (verdict := self.examiner.examine(single.batch, draw.ruling)).failures:
                self._follow_up(single, verdict, history)
                return Verdict({row: verdict.failures[0]}, unchecked=set(range(row + 1, len(draw.batch))))
        self._blame_earlier(next(iter(deadly.failures.values())), history, draw.batch)
        return Verdict()

    def _follow_up(self, draw: Draw, verdict: Verdict, history: list[Batch]) -> None:
        explained: dict[int, _Fault] = {}
        for row, failure in verdict.failures.items():
            fault = next((one for one in self.faults if one.explains(failure, draw.features[row])), None)
            if fault is not None:
                explained[row] = fault
            elif self.result.unconfirmed < _MOST_UNCONFIRMED:
                if not self._diagnose(draw.batch.case(row), failure):
                    self._blame_earlier(failure, history, draw.batch)
                self.examiner.start_afresh()
                return
        for row, fault in list(explained.items())[:1]:
            self._seen_again(fault, draw.batch.case(row), verdict.failures[row])

    def _diagnose(self, case: Case, failure: Failure) -> bool:
        (features,) = self.examiner.measure(case.batch)
        rivals = [one.diagnosis.trigger for one in self.faults if one.diagnosis.failure.family == failure.family]
        taken = [trigger for trigger in rivals if not trigger.holds(features)]
        diagnosis = Triage(self.examiner, failure, taken).diagnose(case)
        if diagnosis is not None:
            self._record(diagnosis)
        return diagnosis is not None

    def _seen_again(self, fault: _Fault, case: Case, failure: Failure) -> None:
        fault.repeats += 1
        trigger = fault.diagnosis.trigger
        if failure.lethal:
            self.stream.openness[trigger] /= 2
        elif fault.repeats in _SECOND_LOOKS and not fault.diagnosis.unstable:
            minimal = Triage(self.examiner, failure, []).minimise(case)
            (features,) = self.examiner.measure(minimal.batch)
            if not any(one.explains(failure, features) for one in self.faults):
                self._diagnose(minimal, failure)
        if fault.diagnosis.unstable:
            self.examiner.start_afresh()

    def _blame_earlier(self, failure: Failure, history: list[Batch], victim: Batch) -> None:
        if failure.symptom == "hang":
            self.slow_cases += 1
            return
        diagnosis = None
        if self.blame_hunts < _MOST_BLAME_HUNTS:
            self.blame_hunts += 1
            diagnosis = Triage(self.examiner, failure, []).blame_earlier(history, victim)
            self.examiner.start_afresh()
        if diagnosis is None:
            self.result.unconfirmed += 1
        elif self.examiner.rule_on(diagnosis.case).status == "unspecified" and not diagnosis.case.derivative:
            self.stream.openness[diagnosis.trigger] = 0  # the docs allow it even to do damage
        elif not any(one.diagnosis.trigger.holds(diagnosis.features) for one in self.faults):
            self._record(diagnosis)

    def _record(self, diagnosis: Diagnosis) -> None:
        is_new = is_new_cause(diagnosis, [one.diagnosis for one in self.faults])
        self.faults.append(_Fault(diagnosis))
        openness = 0 if diagnosis.failure.symptom == "hang" else _LETHAL_OPENNESS if diagnosis.unstable else _OPENNESS
        self.stream.openness[diagnosis.trigger] = openness
        if not is_new:
            return
        if diagnosis.failure.symptom == "error":  # what is refused here may be silently wrong next door
            self.stream.focus_on(diagnosis.trigger)
        finding, files = describe(diagnosis, self.examiner)
        if finding.id not in self.ids or finding.symptom == "wrong":
            self.ids.add(finding.id)
            self.emit(Found(self.unit.key, finding, files))

    def _note_refusals(self, draw: Draw, verdict: Verdict) -> None:
        batch, ruling = draw.batch, draw.ruling
        phase = next(iter(verdict.refusals.values()))
        if phase in ("forward_mode", "second_order"):
            about = Condition.parse([phase])
        elif ruling.about is not None and phase in ruling.may_refuse:
            about = ruling.about
        else:
            about = Condition.parse([f"dtype={batch.dtype.name}"])
        self.tally.refused(about.in_words(), len(verdict.refusals))
        # Each reduction has code of its own, and so has each pass. One may let through what the others refuse.
        narrower = [f"reduce={batch.reduce}"] * batch.op.scatters + ["derivative"] * (phase != "forward")
        narrower += [f"index_dtype={batch.index_dtype.name}"] * (phase not in ruling.may_refuse)
        # A dtype is refused whatever the case, but a check of shapes or indices may have a hole.
        floor = 0 if all(term <= CATEGORICAL for term in about.terms) or phase not in ("forward", "backward") else 0.4
        self._close_in(Condition.of([*about.terms, *Condition.parse(narrower).terms]), floor)

    def _close_in(self, condition: Condition | None, floor: float = 0) -> None:
        """Try these inputs less often each time that they lead nowhere."""
        if condition is not None:
            self.refusals[condition] = self.refusals.get(condition, 0) + 1
            chance = max(
                floor / (1 + self.refusals[condition] / 100), min(1, 3 / (1 + self.refusals[condition]) ** 1.2)
            )
            self.stream.openness[condition] = min(chance, self.stream.openness.get(condition, 1))

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        start, before = time.perf_counter(), self.set_aside
        yield
        self.set_aside = before + time.perf_counter() - start
