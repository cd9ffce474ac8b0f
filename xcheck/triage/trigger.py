"""Which features of a minimal case its failure cannot do without. Fresh cases that lack one feature are run."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import TypeAlias

from xcheck.execute.runner import Runner
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, Features, implied_by, in_order, kinds_of, with_kinds
from xcheck.subject.protocol import Subject, Variation
from xcheck.triage.shrink import essential

# The features of the cases that failed, or None if no case could be run.
Failing: TypeAlias = list[Features] | None
Attempt: TypeAlias = Callable[[Batch, list[Features]], Failing]

# How many batches must pass to show that a failure needs a feature, an incidental feature, or one dtype.
_BATCHES, _INCIDENTAL_BATCHES, _DTYPE_BATCHES = 9, 16, 3
_SAMPLE, _SHARE_TO_PROVE, _MOST_EFFORT = 9, 0.6, 5
_MOST_PROVEN = 2  # more incidental features than this only describe the minimal case
# Drawing stops after this many misses in a row. A refusal will not change with another draw, and a choice that the
# API lacks seldom does, so those count for more.
_MOST_MISSES, _MISSES_OF_A_REFUSAL, _MISSES_OF_A_CHOICE = 24, 12, 4
# If the plainest dtype fails and so do these, the others are not tried.
_CONTRASTS = {"dtype": ("dtype=float64", "dtype=int32"), "index_dtype": ("index_dtype=int32",)}


def plain_trigger(features: Features, subject: Subject, needed: Features | None = None) -> Condition:
    """The trigger as far as the minimal case alone tells it."""
    return _condition(essential(features) if needed is None else needed, _unusual(features, subject), subject)


def _unusual(features: Features, subject: Subject) -> list[Features]:
    return [frozenset([name]) for names in subject.choices.values() for name in names[1:] if name in features]


def _condition(needed: Features, terms: list[Features], subject: Subject) -> Condition:
    needed -= subject.constant_features
    return Condition.of([*terms, *(frozenset([name]) for name in needed.difference(*map(implied_by, needed)))])


class TriggerSearch:
    def __init__(self, case: Case, runner: Runner, attempt: Attempt) -> None:
        self.case, self.runner, self.subject, self.attempt = case, runner, runner.subject, attempt
        (features,) = self.subject.measure(case.batch)
        self.features, self.chosen = features - CATEGORICAL, features & CATEGORICAL
        self.needed = self.features
        self.proven: Features = frozenset()  # the incidental features that turned out to matter
        self.entailed: Features = frozenset()  # by the others, and so still worth aiming at
        self.effort = 1  # a factor on the batches that must pass
        self.last_call = runner.calls + runner.pace.triage_calls

    def trigger(self, thorough: bool = True) -> Condition:
        """Unless `thorough`, no other attributes and dtypes are tried."""
        self.effort = self._effort() if thorough else 1
        special_first = in_order(self.features - self.subject.constant_features)[::-1]
        # The incidental features go first, while the others hold the search on this bug.
        self._drop_incidental([name for name in special_first if name in INCIDENTAL])
        self._drop_essential([name for name in special_first if name not in INCIDENTAL])
        if not thorough:
            return _condition(self.needed, _unusual(self.chosen, self.subject), self.subject)
        terms = [term for category in self.subject.choices if (term := self._failing_choices(category))]
        return _condition(self.needed, terms, self.subject)

    def has_calls_left(self) -> bool:
        return self.runner.calls < self.last_call and not self.runner.is_late

    def _drop_incidental(self, names: list[str]) -> None:
        for name in names:
            if name in self.needed:
                self._try_without(name)
        # Where fresh cases seldom fail anyway, it proves nothing that those without a feature passed.
        if len(self.proven) > _MOST_PROVEN or (self.proven and self._failing_share() < _SHARE_TO_PROVE):
            self.proven = frozenset()
        self.needed -= INCIDENTAL - self.proven

    def _drop_essential(self, names: list[str]) -> None:
        for name in names:
            if name in self.needed and kinds_of(name).isdisjoint(self.needed - self.subject.constant_features):
                self._try_without(name)
        # What entailed a feature may have been dropped since, and then only the feature itself says it.
        doubtful, self.entailed = self.entailed - INCIDENTAL, self.entailed & INCIDENTAL
        for name in in_order(doubtful)[::-1]:
            self.needed |= {name}
            if kinds_of(name).isdisjoint(self.needed):
                self._try_without(name)

    def _failing_share(self) -> float:
        """Of fresh batches that have all that is needed so far."""
        return sum(map(bool, islice(self._outcomes(), _SAMPLE))) / _SAMPLE

    def _effort(self) -> int:
        """The rarer a failure is inside its trigger, the more passes it takes to show that it is absent elsewhere."""
        if self.last_call - self.runner.calls < _MOST_EFFORT * _INCIDENTAL_BATCHES:
            return 1
        return round(1 / max(self._failing_share(), 1 / _MOST_EFFORT))

    def _try_without(self, name: str) -> None:
        batches = _INCIDENTAL_BATCHES if name in INCIDENTAL else _BATCHES * self.effort
        failing = _first_failing(self._outcomes(without=name), batches)
        if failing:
            self.needed = self.needed.intersection(*failing)
        elif failing is not None:
            self.proven |= {name} & INCIDENTAL
        elif self.has_calls_left() and (self.subject.neighbours_go_everywhere or name in INCIDENTAL):
            # No case that runs lacks it while it has the rest, so the rest says it already.
            self.needed -= {name}
            self.entailed |= {name}

    def _failing_choices(self, category: str) -> Features | None:
        """The values of an attribute or dtype that fail, unless all that can be tried do."""
        choices = self.subject.choices[category]
        (own,) = self.chosen.intersection(choices)
        others = [choice for choice in choices if choice != own]
        outcomes: dict[str, Failing] = {}
        if own == choices[0] and category in _CONTRASTS:
            outcomes = {choice: self._try_with(choice) for choice in others if choice in _CONTRASTS[category]}
            if [] not in outcomes.values():
                return None
        outcomes |= {choice: self._try_with(choice) for choice in others if choice not in outcomes}
        failing = frozenset([own, *filter(outcomes.get, outcomes)])
        # A zero factor implies reduce=mul, but a reader looks for the reduction first.
        worth_saying = category == "reduce" and len(failing) < len(choices)
        unexplored = not self.has_calls_left() and own != choices[0]
        return failing if [] in outcomes.values() or worth_saying or unexplored else None

    def _try_with(self, choice: str) -> Failing:
        batches = _DTYPE_BATCHES if "dtype=" in choice else _BATCHES  # there are many dtypes
        return _first_failing(self._outcomes(choice=choice), batches * self.effort)

    def _outcomes(self, without: str = "", choice: str = "") -> Iterator[list[Features]]:
        """Run batch after batch that has all that is needed but `without`, and that makes `choice`."""
        required = (self.needed - INCIDENTAL | self.proven) - with_kinds([without] if without else [])
        variation = Variation(self.features, required, self.needed & INCIDENTAL, self.entailed, without, choice)
        neighbours, misses = self.subject.neighbours(self.case, variation), 0
        for draws in count():
            if misses >= _MOST_MISSES or not self.has_calls_left():
                return
            if (drawn := neighbours.draw(draws, misses)) is None:
                misses += _MISSES_OF_A_CHOICE if choice else 1
            elif (failing := self.attempt(*drawn)) is None:
                misses += _MISSES_OF_A_REFUSAL
            else:
                misses = 0
                yield failing


def _first_failing(outcomes: Iterator[list[Features]], batches: int) -> Failing:
    outcome = None
    for outcome in islice(outcomes, batches):
        if outcome:
            break
    return outcome
