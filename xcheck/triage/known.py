"""Deciding whether a failure is a known one. `run`, `check`, `try` and `bench` all ask here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from xcheck.execute.probing import learn_index_behaviours
from xcheck.execute.runner import Runner
from xcheck.results.baseline import Baseline, Entry
from xcheck.results.schema import KnownExample, Symptom
from xcheck.spec.case import Case
from xcheck.spec.files import blaming
from xcheck.spec.vocabulary import Features
from xcheck.subject.failure import Failure
from xcheck.triage.confirm import Triage
from xcheck.triage.diagnosis import Diagnosis
from xcheck.triage.examples import has_message, is_like, message_pattern, stored_case

_RAISED = ("error", "refused_dtype", "missing", "mutation")  # the symptoms that only a message describes


class KnownBugs:
    """The entries that cover one unit. Their examples run in workers of their own, and only when needed."""

    def __init__(self, runner: Runner, baselines: Iterable[Baseline]) -> None:
        self.runner = runner
        self.place = runner.unit.place(runner.version)
        self.entries = [(entry, one) for one in baselines for entry in one.entries if entry.is_at(self.place)]
        self._fails_again: dict[int, bool] = {}

    def entry_for(self, diagnosis: Diagnosis) -> Entry | None:
        """The first entry that fits the failure, and whose example this build still fails in the same way."""
        for entry, baseline in self.entries:
            examples = _nearest(entry, diagnosis.failure, self.place.api, self.place.like, self.place.mode)
            fits = _fits(entry, diagnosis) or _may_have_caused(entry, diagnosis)
            if fits and (not examples or any(self._still_fails(one, entry, baseline) for one in examples)):
                return entry
        return None

    def entry_for_case(self, case: Case, failure: Failure) -> Entry | None:
        """For a user's own case, which is not shrunk."""
        if not self.entries:
            return None
        diagnosis = Triage(self.runner, failure).diagnose_as_it_is(case)
        self.runner.restart_worker()
        return self.entry_for(diagnosis)

    def diagnose(self, case: Case, failure: Failure) -> tuple[Diagnosis, Entry | None] | None:
        """Shrink a case and look its bug up. If it shrinks into another known bug than its own, it goes round again."""
        others: list[Entry] = []
        while True:
            with self.runner:
                diagnosis = diagnose_apart(self.runner, case, failure, others)
            if diagnosis is None:
                return None
            entry = self.entry_for(diagnosis)
            if entry is None or entry in others or describes(entry, failure, self.runner.features_of(case)):
                return diagnosis, entry
            others.append(entry)

    def entry_near(self, features: Features) -> Entry | None:
        """A bug that an input with these features could run into, although it did not. Not one that is fixed."""
        for entry, baseline in self.entries:
            if entry.symptom == "wrong" and entry.trigger and entry.condition.holds(features):
                may_be_there = entry.flaky or not entry.examples or baseline.vouches_for(entry, self.place)
                if may_be_there or any(self._still_fails(one, entry, baseline) for one in entry.examples):
                    return entry
        return None

    def example_cases(self, entry: Entry, baseline: Baseline) -> Iterator[Case]:
        """Those of the entry's examples that this unit's API can take."""
        for example in entry.examples:
            with self._runner_for(example, entry) as runner:
                case, _ = _cases_of(example, runner, entry, baseline)
            if (own := self._as_own(case)) is not None:
                yield own

    def _still_fails(self, example: KnownExample, entry: Entry, baseline: Baseline) -> bool:
        if id(example) not in self._fails_again:
            with self._runner_for(example, entry) as runner:
                case, victim = _cases_of(example, runner, entry, baseline)
            # Another overload may have a bug of its own, so it runs the example itself where it can.
            if victim is None and self.place.like == runner.unit.api.name and (own := self._as_own(case)):
                runner, case = Runner(self.runner.unit, self.runner.host), own
            with runner:
                learn_index_behaviours(runner, case)
                symptom: Symptom = "hang" if example.shows == "hang" else "wrong"
                triage = Triage(runner, Failure(example.phase, symptom, "value", lethal=victim is not None))
                again = triage.confirm_pair(case, victim) if victim else triage.confirm(case, any_failure=True)
            # On a busy machine, threads may never meet, or may lose the same updates each time.
            was_lucky = example.shows == "race" and baseline.vouches_for(entry, self.place)
            self._fails_again[id(example)] = was_lucky or (again is not None and is_like(example, again))
        return self._fails_again[id(example)]

    def _runner_for(self, example: KnownExample, entry: Entry) -> Runner:
        unit = self.runner.unit
        api = unit.backend.dialect.apis.get(example.api or entry.apis[0], unit.api)
        return Runner(replace(unit, api=api), self.runner.host)

    def _as_own(self, case: Case) -> Case | None:
        own = self.runner.subject.adopt(case)
        return own if own and self.runner.rule_on(own).status != "not_run" else None


def _cases_of(example: KnownExample, runner: Runner, entry: Entry, baseline: Baseline) -> tuple[Case, Case | None]:
    load, folder = runner.subject.load, baseline.path.parent
    with blaming(f"{baseline.path}: an example of the entry for {', '.join(entry.apis)}"):
        victim = None if example.victim is None else load(stored_case(example.victim), folder)
        return load(stored_case(example.case), folder), victim


def describes(entry: Entry, failure: Failure, features: Features) -> bool:
    """As far as can be told without running anything."""
    if not entry.scope.covers(failure.phase, failure.symptom, features):
        return False
    if failure.symptom in _RAISED and entry.examples:
        return any(has_message(example, failure) for example in entry.examples)
    return not entry.examples or any(example.error is None for example in entry.examples)


def diagnose_apart(runner: Runner, case: Case, failure: Failure, entries: list[Entry]) -> Diagnosis | None:
    """Without letting the case shrink into the bug of one of these entries."""
    features = runner.features_of(case)
    rivals = [entry.condition for entry in entries if failure.phase in entry.phases]
    triage = Triage(runner, failure, [one for one in rivals if not one.holds(features)])
    if any(one.holds(features) for one in rivals) and failure.symptom == "error":
        triage.must_match = lambda other: message_pattern(other) == message_pattern(failure)
    return triage.diagnose(case)


def _fits(entry: Entry, diagnosis: Diagnosis) -> bool:
    is_other_stage = bool(entry.stage and diagnosis.stage) and entry.stage != diagnosis.stage
    is_too_steady = entry.flaky and not diagnosis.flaky
    return describes(entry, diagnosis.failure, diagnosis.features) and not (is_other_stage or is_too_steady)


def _may_have_caused(entry: Entry, diagnosis: Diagnosis) -> bool:
    """A bug that damages memory can make any later call of its process fail, in any way."""
    return entry.damages_memory and any(map(entry.condition.holds, diagnosis.earlier))


def _nearest(entry: Entry, failure: Failure, api: str, like: str | None, mode: str) -> list[KnownExample]:
    """The examples that say most about a failure at this place."""

    def distance(example: KnownExample) -> tuple[bool, ...]:
        own_api = example.api or entry.apis[0]
        other_sort = not has_message(example, failure) if failure.symptom in _RAISED else example.error is not None
        other_mode = example.mode not in (None, mode)
        return other_mode, other_sort, own_api not in (api, like), example.phase != failure.phase, own_api != api

    least = min(map(distance, entry.examples), default=None)
    return [example for example in entry.examples if distance(example) == least]
