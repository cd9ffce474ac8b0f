"""The search of one unit. Given a seed and a number of cases, it does the same wherever it runs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from math import inf

import msgspec

from xcheck.backends.dialect import Api
from xcheck.execute.lookahead import Lookahead, Ran
from xcheck.execute.probing import observe, observe_on_cpu
from xcheck.execute.runner import Runner
from xcheck.execute.selection import name_device
from xcheck.execute.unit import Unit
from xcheck.reproduce.script import reproducer
from xcheck.results.baseline import Baseline, Entry
from xcheck.results.events import Counted, Found, Listener, Paused, Sighted
from xcheck.results.identity import deduplicated
from xcheck.results.schema import Finding, Result
from xcheck.search.audit import Audit
from xcheck.search.evidence import Evidence
from xcheck.search.steering import Steering
from xcheck.search.tally import Tally
from xcheck.search.throttle import SizeThrottle
from xcheck.search.tracker import BugTracker
from xcheck.spec.case import Case
from xcheck.spec.ops import DEFAULTS
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import HUGE, Size
from xcheck.subject.failure import Failure
from xcheck.subject.huge import HugeStream
from xcheck.subject.protocol import CaseStream, Draw
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.examples import pattern_of
from xcheck.triage.finding import describe, id_of, place_of
from xcheck.triage.known import KnownBugs
from xcheck.triage.stage import EAGER, compiler_stage, eager_failure, eager_runner
from xcheck.worker.messages import REJECTED

_REPORT_SECONDS = 0.25
_HUGE_CASES = 8
# A first round has this share of a default budget, and doubles with every two bugs: they show early, and in clusters.
_FIRST_ROUND = 1 / 6
_TIME_TO_SHRINK = 2  # seconds that a search's first failure gets, however late it comes
_MOST_REFUSED_SIGNATURES = 8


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
    baselines: tuple[Baseline, ...] = ()  # they label what is found, and steer nothing
    first: tuple[Case, ...] = ()  # cases that failed in an earlier run, to try before any other
    most_bugs: int = 40  # new ones
    deadline: float = inf  # by perf_counter, for the search and its triage together

    def run(self, emit: Listener) -> None:
        with Runner(self.unit) as runner:
            Search(self, runner, emit).run()

    def rounds(self, emit: Listener) -> Iterator[None]:
        with Runner(self.unit) as runner:
            yield from Search(self, runner, emit).rounds()


def share_of(api: Api) -> float:
    """Of a budget. Other overloads of an API share its kernel, and so need less."""
    return api.effort / (4 if api.like else 1)


def _at_most(draws: list[Draw], cases: float) -> list[Draw]:
    """The first of their cases, and at least one."""
    kept: list[Draw] = []
    for draw in draws:
        if cases > 0 or not kept:
            kept.append(draw.select(list(range(int(max(1, min(len(draw.batch), cases)))))))
        cases -= len(draw.batch)
    return kept


class Search:
    def __init__(self, job: SearchJob, runner: Runner, emit: Listener) -> None:
        self.job, self.unit, self.runner, self.emit = job, job.unit, runner, emit
        unit = job.unit
        self.result = Result(**place_of(unit, runner.version))
        self.known = KnownBugs(runner, job.baselines)
        self.eager = None if (eager := eager_runner(runner)) is None else KnownBugs(eager, job.baselines)
        self.tally = Tally(self.result, runner.subject, [entry.condition for entry, _ in self.known.entries])
        self.evidence = Evidence(unit, runner.subject, job.size == "huge")
        rng = Rng(job.seed, unit.backend.name, unit.api.name, unit.mode)
        self.steering = Steering(rng, SizeThrottle(job.budget.seconds))
        self.stream: CaseStream = (
            HugeStream(runner.subject, rng, self.steering, "dtype" in unit.api.insists)
            if job.size == "huge" and runner.subject.has_huge_cases
            else runner.subject.stream(job.size, rng, self.steering)
        )
        self.tracker = BugTracker(runner, self.steering, self._report)
        self.tracker.on_sighting = self._announce
        self.lookahead = Lookahead(runner)
        self.has_opened = False
        self.findings: list[Finding] = []
        self.matched: list[Entry] = []  # the entries of the known findings
        self.started = time.perf_counter()
        self.reported = 0.0  # when progress was last reported
        self.triage_deadline = 0.0  # set at the first failure
        self.set_aside = 0.0  # seconds that do not count against the budget

    def run(self) -> None:
        for _ in self.rounds():
            pass

    def rounds(self) -> Iterator[None]:
        """Yields where other units may have their turn."""
        api, result = self.unit.api, self.result
        if self.job.size == "huge" and not self.runner.subject.has_huge_cases:
            result.skipped = "has no huge cases"
        elif api.applies(self.runner.version, self.unit.device):
            if not self.unit.own:
                name_device(self.unit, self.emit)
            audit = Audit(self.runner, self.known)
            with self.runner.listening(audit.note):
                with self._off_the_clock():
                    self._probe()
                    self._replay()
                yield from self._search()
                self.tally.close()
                self._retest_entries()
            self.tracker.close(result.cases)
            self._follow_up(audit)
            result.unconfirmed = sum(one.shown for one in self.tracker.unconfirmed)
            is_excused = self.job.budget.cases == 0 or (result.unconverted and not self.evidence.compared_any)
            result.shortfall = "" if is_excused else self.evidence.shortfall()
        else:
            result.skipped = f"needs {self.unit.backend.name}{api.versions}"
        result.seconds = time.perf_counter() - self.started
        self.emit(Counted(self.unit.key, result))

    def _probe(self) -> None:
        runner, subject, pace = self.runner, self.runner.subject, self.runner.pace
        rules = self.unit.backend.dialect.rules_of(self.unit.api)
        if (self.unit.api.like and not pace.all_probes) or self.job.size == "huge":
            return
        if self.unit.own and not any(rule.then == "unspecified" for rule in rules):
            return
        wanted = pace.all_probes and not (self.unit.api.like and pace.batches_per_shape > 1)  # a shape is a compile
        probes = chain(subject.other_probes() if wanted else (), subject.index_probes())
        with self.tracker.watching():
            self.result.observations = observe(runner, probes)
            runner.subject.learn({one.topic: one.behaviour for one in self.result.observations})
        runner.restart_worker()  # some probes go out of bounds
        if wanted and self.unit.device != "cpu" and not self.unit.own:
            self.result.on_cpu = observe_on_cpu(runner)

    def _opening(self) -> Iterator[Draw]:
        """A plain case for each thing that a pass must rest on, so that no short search misses one by chance."""
        for wanted in self.evidence.wanted:
            if not self.evidence.compared[wanted] and (draw := self.stream.plain(wanted)):
                self.evidence.demanded.add(wanted)
                yield draw
        self.has_opened = True

    def _retest_entries(self) -> None:
        """An entry whose bug the search missed is not stale while its example still fails."""
        for entry, baseline in self.known.entries:
            if baseline.passes(entry, self.result) and not any(map(entry.fits_finding, self.findings)):
                with self.tracker.watching():
                    for case in self.known.example_cases(entry, baseline):
                        self.runner.run(case.batch, self.runner.rule_on(case))

    def _follow_up(self, audit: Audit) -> None:
        remaining = audit.diagnoses(self.matched)
        while self.findings and all(one.known for one in self.findings) and (diagnosis := next(remaining, None)):
            self._report(diagnosis)

    def _replay(self) -> None:
        for case in self.job.first:
            if (ruling := self.runner.rule_on(case)).status != "not_run":
                self._check(Draw(case.batch, [self.runner.features_of(case)], ruling))

    def _search(self) -> Iterator[None]:
        budget, result = self.job.budget, self.result
        usual = _HUGE_CASES * (4 if self.unit.own else 1) if self.job.size == "huge" else self.runner.pace.cases
        default = max(len(HUGE), int(usual * share_of(self.unit.api)))
        cases = default if budget == Budget() else inf if budget.cases is None else budget.cases
        first_round = cases * _FIRST_ROUND if self._has_two_rounds() else inf
        fruitless = 0  # batches in a row of which no case could be checked
        for window in self.lookahead.windows(chain(self._opening(), self.stream), cases) if cases else ():
            for was_checked in self._check_window(_at_most(window, cases - result.cases)):
                fruitless = 0 if was_checked else fruitless + 1
            if self._spent >= cases or self._is_out_of_time() or self._is_stuck(fruitless) or self.tracker.has_enough:
                return
            self._report_progress()
            if result.cases >= first_round * 2 ** (len(self.tracker.bugs) / 2):
                first_round = inf
                yield from self._pause()

    def _check_window(self, draws: list[Draw]) -> Iterator[bool]:
        """For each batch that is run, whether any of its cases could be checked."""
        result, tracker = self.result, self.tracker
        is_opening = not result.cases  # then a pass rests on each of these
        with self.runner.hurried(self.job.deadline - time.perf_counter()):
            done = self.lookahead.run(draws)
        ahead = sum(ran.seconds for ran in done if ran)  # time that belongs to the later batches
        for draw, ran in zip(draws, done, strict=True):
            checked, slow_cases, bugs = result.cases, tracker.slow_cases, len(tracker.bugs)
            if ran is None and not is_opening and self._is_out_of_time():
                continue
            self._check(draw, ran)
            self.lookahead.note(is_routine=len(tracker.bugs) == bugs and not tracker.may_spoil_workers)
            result.seconds = time.perf_counter() - self.started
            ahead -= ran.seconds if ran else 0
            self.steering.throttle.note(draw.batch, self._clock - ahead, too_slow=tracker.slow_cases > slow_cases)
            yield result.cases > checked

    def _has_two_rounds(self) -> bool:
        """Not if a new worker must compile again, nor in a run with a budget of its own, which may be resumed."""
        is_cheap = self.runner.pace.shapes_are_cheap and self.unit.device == "cpu" and self.unit.mode != "compiled"
        return is_cheap and self.job.budget == Budget() and not self.unit.own

    def _pause(self) -> Iterator[None]:
        self.runner.restart_worker()
        self.tally.settle()
        self.emit(Paused(self.unit.key))
        start = time.perf_counter()
        yield
        self.started += time.perf_counter() - start

    @property
    def _spent(self) -> int:
        """Of the cases. One that cannot be converted has cost an export, so a default budget counts it too."""
        return self.result.cases + sum(self.result.unconverted.values()) * (self.job.budget == Budget())

    @property
    def _clock(self) -> float:
        return self.result.seconds - self.set_aside

    def _is_out_of_time(self) -> bool:
        is_over = self._clock >= (self.job.budget.seconds or inf) or time.perf_counter() >= self.job.deadline
        return is_over and (self.has_opened or bool(self.findings)) and self.result.cases > 0

    def _is_stuck(self, fruitless: int) -> bool:
        pace = self.runner.pace
        of_a_signature = pace.shapes_per_signature * pace.batches_per_shape  # one refusal is all of these
        return fruitless > max(pace.triage_calls * pace.batches_per_shape, _MOST_REFUSED_SIGNATURES * of_a_signature)

    def _report_progress(self) -> None:
        if self.result.seconds - self.reported > _REPORT_SECONDS:
            self.reported = self.result.seconds
            self.emit(Counted(self.unit.key, msgspec.structs.replace(self.result, complete=False, observations=[])))

    def _run_alone(self, draw: Draw) -> Ran:
        runner = self.runner
        runner.keep_history_short()
        history = runner.earlier_batches()
        with runner.hurried(self.job.deadline - time.perf_counter()):
            return Ran(runner.run(draw.batch, draw.ruling), history)

    def _check(self, draw: Draw, ran: Ran | None = None) -> None:
        runner, (verdict, history, _) = self.runner, ran or self._run_alone(draw)
        if runner.lost_device and not verdict.failures:
            self.steering.lost_device(draw)
        if verdict.unconverted:
            self.tally.unconverted(pattern_of(verdict.unconverted), len(verdict.refusals))
            self.steering.unconverted(draw)
        elif REJECTED in verdict.refusals.values():
            self.tally.refused("what the function rejects with assume", len(verdict.refusals))
        elif verdict.refusals:
            about = self.steering.refused(draw, next(iter(verdict.refusals.values())))
            self.tally.refused(about.in_words(), len(verdict.refusals))
        if verdict.failures:
            self.triage_deadline = self.triage_deadline or max(self.job.deadline, time.perf_counter() + _TIME_TO_SHRINK)
            with self._off_the_clock(), runner.hurried(self.triage_deadline - time.perf_counter()):
                verdict = self.tracker.failed(draw, verdict, history)
        elif verdict.unchecked - verdict.refusals.keys():
            runner.restart_worker()  # it strayed from its usual behaviour, perhaps into other memory
            if draw.ruling.about is not None:
                self.steering.back_off(draw.ruling.about)
        elif not verdict.refusals:
            self.tracker.passed(draw)
        self.tally.add(draw, verdict)
        self.evidence.add(draw, verdict)

    def _announce(self, case: Case, failure: Failure) -> None:
        if self.runner.pace.pack > 1 and failure.comparison is not None:
            output = failure.output if failure.phase == "forward" else f"d/{failure.output}"
            place = Result(**place_of(self.unit, self.runner.version))
            self.emit(Sighted(place, case.program.lines(DEFAULTS), output))

    def _attributed(self, diagnosis: Diagnosis) -> tuple[Runner, Diagnosis, Entry | None]:
        """With its stage and its known entry. A new failure that eager mode shares is diagnosed there instead."""
        runner, eager = self.runner, self.eager
        if eager is None or (shared := eager_failure(diagnosis, runner, eager.runner)) is None:
            diagnosis = replace(diagnosis, stage=compiler_stage(diagnosis, runner))
            return runner, diagnosis, self.known.entry_for(diagnosis)
        diagnosis = replace(diagnosis, stage=EAGER)
        if entry := self.known.entry_for(diagnosis) or eager.entry_for(diagnosis):
            return runner, diagnosis, entry
        own = eager.diagnose(*shared)
        return (runner, diagnosis, None) if own is None else (eager.runner, *own)

    def _report(self, diagnosis: Diagnosis) -> None:
        runner, diagnosis, entry = self._attributed(diagnosis)
        if entry is not None and entry not in self.matched:
            self.matched.append(entry)
        # An unconfirmed failure has no trigger, so a second one with its id adds nothing.
        if diagnosis.confirmed or id_of(diagnosis, runner, entry) not in {one.id for one in self.findings}:
            finding, files = describe(diagnosis, runner, entry)
            finding.script = reproducer(diagnosis, finding, runner)
            self.findings.append(finding)
            self.tracker.has_enough = sum(not one.known for one in deduplicated(self.findings)) >= self.job.most_bugs
            self.tracker.has_enough |= bool(self.unit.own) and finding.symptom == "hang" and not finding.known
            self.emit(Found(self.unit.key, finding, files))

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        start, before = time.perf_counter(), self.set_aside
        yield
        self.set_aside = before + time.perf_counter() - start
