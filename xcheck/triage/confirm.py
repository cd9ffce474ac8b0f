"""From a failing case to a diagnosis: confirmed in a fresh process, shrunk, and with its trigger."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from xcheck.backends.process import ASLEEP
from xcheck.execute.judge import Verdict
from xcheck.execute.packing import run_packed
from xcheck.execute.runner import Runner
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import LARGE, SIZES, WRITES, Features
from xcheck.subject.failure import Failure
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.shrink import shrink
from xcheck.triage.trigger import TriggerSearch, plain_trigger

REPEATS = 24  # of a case whose failure may not show every time
_FEWEST_STEADY_RUNS = 3
_MOST_REPEATED_ELEMENTS = 2**23
_FRESH_CALLS = 60  # for shrinking when each step needs a process of its own
# A suspected hang shrinks in a hurry, and is then given far longer than any working kernel needs.
_TIME_TO_SHRINK, _TIME_TO_CONFIRM = 1 / 4, 8  # as multiples of the usual time
_SECONDS_FOR_A_SLEEPER = 2  # to shrink it, and again for its trigger, since each call is waited out


class Triage:
    """Diagnoses one failure, keeping clear of the triggers in `taken`, which other bugs already account for."""

    def __init__(
        self,
        runner: Runner,
        failure: Failure,
        taken: Sequence[Condition] = (),
        repeats: int = REPEATS,
        time_factor: float | None = None,
    ) -> None:
        self.runner, self.failure, self.taken, self.repeats = runner, failure, taken, repeats
        self.hang = failure.symptom == "hang"
        self.time_factor = time_factor or (_TIME_TO_SHRINK if self.hang else 1)
        self.seconds_for_a_step = _SECONDS_FOR_A_SLEEPER if failure.message.startswith(ASLEEP) else inf
        self.saw_death = failure.lethal
        self.loses_device = failure.loses_device
        self.runs = 1
        self._run_ahead: dict[Case, Verdict] = {}  # on candidates that were compiled together
        self.must_match: Callable[[Failure], bool] = lambda other: True

    def diagnose(self, case: Case) -> Diagnosis | None:
        """None if no fresh process shows the failure."""
        runner = self.runner
        if runner.is_late:
            found = self.confirm(case)
            return found and replace(found, rough=True)
        if self.hang and self._fails(extreme := runner.subject.slowest(case), fresh=True):
            case = extreme
        elif not self._fails(case, fresh=True):
            self.runs = _affordable(self.repeats, case)
            if self.hang or not self._fails(case, fresh=True):
                return None
        elif not (self.saw_death or self.loses_device) and not (self._fails(case) and self._fails(case)):
            self.runs = _affordable(self.repeats, case)
        # In a shared process an earlier step can cause a later one's failure. If so, each step gets its own.
        with runner.hurried(self.seconds_for_a_step):
            minimal = self.minimise(case)
        diagnosis = self.confirm(minimal)
        if diagnosis is None and not self.hang:
            minimal = shrink(case, runner, lambda one, has: self._fails(one, has, fresh=True), _FRESH_CALLS)
            diagnosis = self.confirm(minimal) or self.confirm(case)
        if diagnosis is not None and diagnosis.races:
            # Cases that pass by luck would prove any trigger.
            size = max(size for size in SIZES if f"size>={size}" in diagnosis.features)
            return replace(diagnosis, trigger=Condition.parse(["contention", f"size>={size}"]))
        if diagnosis is None or 2 * diagnosis.shown < diagnosis.runs:
            return diagnosis
        if (needed := runner.subject.needed_features(diagnosis.case)) is not None:
            return self._with_deaths(
                replace(diagnosis, trigger=plain_trigger(diagnosis.features, runner.subject, needed))
            )
        search = TriggerSearch(diagnosis.case, runner, self._failing_features)
        with runner.hurried(self.seconds_for_a_step):
            trigger = search.trigger(thorough=not self.hang)
            return self._with_deaths(replace(diagnosis, trigger=trigger, rough=not search.has_calls_left()))

    def diagnose_as_it_is(self, case: Case) -> Diagnosis:
        """For a user's own case, which has failed once and is not to be shrunk."""
        features = self.runner.features_of(case)
        ruling = self.runner.rule_on(case, features)
        return self.confirm(case) or Diagnosis(case, (self.failure,), ruling, features, Condition(), confirmed=False)

    def _with_deaths(self, diagnosis: Diagnosis) -> Diagnosis:
        """A bug that killed a worker at any step may do so again, or leave one damaged."""
        return replace(diagnosis, unstable=True, damages_memory=not self.hang) if self.saw_death else diagnosis

    def minimise(self, case: Case) -> Case:
        # A pack that raises or dies tells nothing of its parts.
        packs = self.runner.pace.pack > 1 and self.failure.symptom == "wrong" and not self.saw_death and self.runs == 1
        calls = self.runner.pace.triage_calls
        return shrink(case, self.runner, self._fails, calls, self.hang, self._run_together if packs else None)

    def _run_together(self, cases: list[Case]) -> None:
        cases = [one for one in cases if self._is_open(self.runner.features_of(one))]
        verdicts = run_packed(self.runner, [(one.batch, self.runner.rule_on(one)) for one in cases])
        self._run_ahead = {case: one for case, one in zip(cases, verdicts, strict=True) if one is not None}

    def confirm(self, case: Case, any_failure: bool = False) -> Diagnosis | None:
        """Run a case in a fresh process, and again in that one, to see whether and how steadily it fails."""
        runner = self.runner
        features = runner.features_of(case)
        ruling = runner.rule_on(case, features)
        if ruling.status == "not_run":
            return None
        runner.restart_worker()
        if self.hang:
            runner.host.forget_preloads()
        seen: list[Failure] = []
        runs = 0
        while runs < self._runs_needed(case, runs, failed=len(seen)):
            runs += 1
            verdict = runner.run_case(case, ruling, time_factor=_TIME_TO_CONFIRM)
            seen += (verdict.failures if any_failure else self._matching(verdict)).values()
            self.loses_device |= runner.lost_device
            if self.hang and not seen:
                runner.patience *= 2  # it was only slow
                return None
        if len(seen) < min(2, runs):  # once is too little to shrink by
            return None
        found = Diagnosis(case, tuple(seen), ruling, features, plain_trigger(features, runner.subject), len(seen), runs)
        by_luck = found.varies or found.flaky
        out_of_bounds = ruling.status == "unspecified" or (ruling.status == "must_raise" and bool(features & WRITES))
        races = by_luck and "contention" in features
        found = replace(found, strays=any(one.kind == "stray_write" for one in seen) or self._reads_bands(found))
        return self._with_deaths(
            replace(found, unstable=by_luck or out_of_bounds, races=races, damages_memory=out_of_bounds)
        )

    def _reads_bands(self, found: Diagnosis) -> bool:
        """Whether a steady result changes when its operands have other neighbours."""
        if found.varies or found.flaky or not found.failure.outputs or found.case.huge or self.runner.is_late:
            return False
        with_bands, without = (self.runner.send(found.case.batch, bands=bands) for bands in (True, False))
        if with_bands != without:
            self.runner.restart_worker()
        return with_bands != without

    def _runs_needed(self, case: Case, runs: int, failed: int) -> int:
        if self.runner.is_late or (case.huge and failed == runs):
            return 1
        if failed == runs:
            is_large = max(array.size for array in case.operands.values()) >= LARGE
            is_costly = self.saw_death or self.loses_device or is_large
            return 1 if self.hang else _FEWEST_STEADY_RUNS if is_costly else REPEATS // 2
        if failed < 2:  # it may be rare
            return _affordable(4 * self.repeats, case)
        return _affordable(REPEATS, case)  # enough to state a rate

    def blame_earlier(self, history: list[Batch], victim: Batch) -> Diagnosis | None:
        """`victim` fails only after `history`. Find the one earlier case, and the one later, that it takes."""
        earlier = _bisect(history, lambda some: self.fails_after(some, victim) is not None)
        if earlier is None:
            return None
        rows = [earlier.select([row]) for row in range(len(earlier))]
        culprit = _bisect(rows, lambda some: self.fails_after(some * REPEATS, victim) is not None)
        if culprit is None:
            return None
        victims = [victim.case(row) for row in range(len(victim))]
        later = next((one for one in victims if self.fails_after([culprit] * REPEATS, one.batch)), None)
        return self._diagnose_pair(culprit.case(0), later) if later else None

    def _diagnose_pair(self, culprit: Case, victim: Case) -> Diagnosis | None:
        runner = self.runner

        def harms(case: Case, features: Features) -> bool:
            runnable = runner.rule_on(case, features).status != "not_run"
            return runnable and self.fails_after([case.batch] * REPEATS, victim.batch) is not None

        first = shrink(culprit, runner, harms, _FRESH_CALLS)
        before = [first.batch] * REPEATS
        second = shrink(victim, runner, lambda case, _: bool(self.fails_after(before, case.batch)), _FRESH_CALLS)
        return self.confirm_pair(first, second)

    def confirm_pair(self, culprit: Case, victim: Case) -> Diagnosis | None:
        runner, runs = self.runner, 5
        seen = [one for _ in range(runs) if (one := self.fails_after([culprit.batch] * REPEATS, victim.batch))]
        if len(seen) < 2:
            return None
        features = runner.features_of(culprit)
        trigger = plain_trigger(features, runner.subject)
        found = Diagnosis(culprit, tuple(seen), runner.rule_on(victim), features, trigger, len(seen), runs)
        both = frozenset([features, runner.features_of(victim)])
        return replace(found, unstable=True, damages_memory=True, victim=victim, earlier=both)

    def fails_after(self, earlier: list[Batch], victim: Batch) -> Failure | None:
        runner = self.runner
        ruling = runner.rule_on(victim.case(0))
        if ruling.status == "not_run":
            return None
        runner.restart_worker()
        for batch in earlier:
            runner.send(batch)
            if runner.worker.is_fresh:
                return self.failure if self.failure.lethal else None
        failures = runner.run(victim, ruling, self.time_factor).failures.values()
        # Which pass a damaged process dies in is chance.
        return next((one for one in failures if one.symptom == self.failure.symptom), None)

    def _is_open(self, features: Features) -> bool:
        return not any(trigger.holds(features) for trigger in self.taken)

    def _matching(self, verdict: Verdict) -> dict[int, Failure]:
        alike = {row: one for row, one in verdict.failures.items() if one.family == self.failure.family}
        matching = {row: one for row, one in alike.items() if self.must_match(one)}
        self.saw_death |= any(one.lethal for one in matching.values())
        return matching

    def _fails(self, case: Case, features: Features | None = None, fresh: bool = False) -> bool:
        features = features or self.runner.features_of(case)
        ruling = self.runner.rule_on(case, features)
        if ruling.status == "not_run" or not self._is_open(features):
            return False
        if fresh:
            self.runner.restart_worker()
        verdict = self._run_ahead.pop(case, None) or self.runner.run_case(case, ruling, self.runs, self.time_factor)
        return bool(self._matching(verdict))

    def _failing_features(self, batch: Batch, features: list[Features]) -> list[Features] | None:
        rulings = [self.runner.subject.rule_on(one) for one in features]
        rows = [row for row, ruling in enumerate(rulings) if ruling == rulings[0] and self._is_open(features[row])]
        if rulings[0].status == "not_run" or not rows:
            return None
        verdict = self.runner.run(batch.select(rows), rulings[0], self.time_factor)
        failures = self._matching(verdict)
        if any(one.lethal for one in failures.values()):
            # Any of the rows may have done it, so a feature counts as absent only if all lack it.
            return [frozenset[str]().union(*(features[row] for row in rows))]
        tested = [row for row in range(len(rows)) if row not in verdict.refusals and row not in verdict.failures]
        return [features[rows[row]] for row in failures] if failures or tested else None


def _affordable(runs: int, case: Case) -> int:
    return max(REPEATS // 3, min(runs, _MOST_REPEATED_ELEMENTS // max(case.elements, 1)))


def _bisect(batches: list[Batch], suffice: Callable[[list[Batch]], bool]) -> Batch | None:
    """The one batch that suffices, if there is one."""
    if not batches or not suffice(batches):
        return None
    while len(batches) > 1:
        halves = batches[len(batches) // 2 :], batches[: len(batches) // 2]
        batches = next((half for half in halves if suffice(half)), [])
    return batches[0] if batches else None
