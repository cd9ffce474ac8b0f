"""What triage has found out about one failure."""

from dataclasses import dataclass

from xcheck.backends.contract import Ruling
from xcheck.results.identity import Scope
from xcheck.spec.case import Case
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import Features
from xcheck.subject.failure import Failure


@dataclass(frozen=True)
class Diagnosis:
    case: Case
    failures: tuple[Failure, ...]  # one for each run that failed
    ruling: Ruling
    features: Features
    trigger: Condition
    shown: int = 1
    runs: int = 1
    unstable: bool = False  # whether it may show otherwise next time, or kill the process
    races: bool = False
    damages_memory: bool = False  # and so may make any later call of its process fail
    strays: bool = False  # whether it reads or writes beside its operands, and so needs guard bands to show
    victim: Case | None = None
    rough: bool = False  # whether the calls ran out, which leaves a trigger narrower than its bug
    confirmed: bool = True
    stage: str = ""  # of the compiler
    earlier: frozenset[Features] = frozenset()  # if it does not fail alone, the cases that its process had run

    @property
    def failure(self) -> Failure:
        """A wrong value says more than a crash."""
        return min(self.failures, key=lambda one: one.lethal)

    @property
    def scope(self) -> Scope:
        return Scope((self.failure.phase,), self.failure.symptom, self.trigger)

    @property
    def varies(self) -> bool:
        return len({one.actual.tobytes() for one in self.failures if one.actual is not None}) > 1

    @property
    def flaky(self) -> bool:
        return self.races or self.shown < self.runs or self.victim is not None or not self.confirmed

    @property
    def missing_check(self) -> Condition | None:
        """What should have been refused, if the failure needs that. All that goes wrong then has the one cause."""
        about = self.ruling.about if self.ruling.status == "unsupported" else None
        return about if about and not set(about.terms).isdisjoint(self.trigger.terms) else None
