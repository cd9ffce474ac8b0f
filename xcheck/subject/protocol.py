"""What the search, triage, baselines, reproducers and reports may ask of what is under test.

A subject answers four questions: which cases there are, which features a case has, whether an outcome is right, and
which cases are simpler. It is only ever handed cases that it drew, loaded or adopted itself.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from xcheck.backends.contract import Ruling
from xcheck.backends.dialect import Api, Dialect, Mode
from xcheck.backends.requests import call_of
from xcheck.spec.case import Batch, Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.probe import Probe
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size
from xcheck.subject.failure import Failure
from xcheck.worker.messages import Call

Simplifier: TypeAlias = Callable[[Case], Iterator[Case]]


@dataclass(frozen=True)
class Draw:
    """Cases that share one ruling, and the features of each."""

    batch: Batch
    features: list[Features]
    ruling: Ruling

    def select(self, rows: list[int]) -> "Draw":
        return Draw(self.batch.select(rows), [self.features[row] for row in rows], self.ruling)


class Guidance(Protocol):
    """What a search asks of the next cases, from what it has seen so far."""

    focus: list[Condition]  # to aim at, the last first; each is removed once it has been used

    def closed(self, boldness: float = 1) -> list[Condition]:
        """The conditions that the next batch must stay out of. `boldness` is a factor on each chance to enter."""

    def affords(self, shapes: Iterable[Shape]) -> bool:
        """Whether there is time for a case with operands of these shapes."""

    def expects_refusal(self, features: Features) -> bool:
        """Whether such cases have been refused before, so that a few tell as much as many."""


class CaseStream(Protocol):
    def __iter__(self) -> Iterator[Draw]:
        """Ends only if nothing is left to draw."""

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        """Non-empty cases with these features and few others, for which the API promises an answer."""


@dataclass(frozen=True)
class Variation:
    """Asks for cases like a minimal one, but for one feature that they lack or one choice that they make otherwise."""

    features: Features  # of the minimal case, without the categorical ones
    required: Features
    likely: Features  # incidental ones, to aim at now and then
    entailed: Features  # by the required ones, and so worth aiming at
    without: str = ""
    choice: str = ""  # a categorical feature, such as dtype=float64


class Neighbours(Protocol):
    def draw(self, draws: int, misses: int) -> tuple[Batch, list[Features]] | None:
        """None is a miss. `draws` counts the earlier calls, and `misses` grows while none of them could be run."""


@dataclass(frozen=True)
class Implementation:
    """The API that is held to a subject, as its worker has described it."""

    dialect: Dialect
    api: Api
    version: str
    hooks: frozenset[str]
    device: str
    mode: Mode


class Subject(Protocol):
    choices: dict[str, list[str]]  # for each category, the features that a case can have, plainest first
    constant_features: Features  # that every case has, and that so say nothing
    impossible_features: Features = frozenset()  # that belong to other ops
    has_gradients: bool
    has_huge_cases: bool = False
    neighbours_go_everywhere: bool = True  # so that a feature which none of them lacks must follow from the others
    batch_type: type[Batch] = Batch

    # Drawing cases.

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> CaseStream: ...

    def neighbours(self, case: Case, variation: Variation) -> Neighbours: ...

    def load(self, stored: StoredCase, folder: Path) -> Case:
        """Raises UsageError if it is no case of this subject."""

    def adopt(self, case: Case) -> Case | None:
        """Another API's case, as this one would be given it, with the same derivative and views."""
        return case if self.admits(case) else None

    def index_probes(self) -> Iterable[Probe]:
        """Those on which rulings depend."""
        return ()

    def other_probes(self) -> Iterable[Probe]:
        return ()

    # Measuring them.

    def measure(self, batch: Batch) -> list[Features]: ...

    def admits(self, case: Case) -> bool:
        """Whether the API can be given such shapes, attributes and dtypes at all."""

    def rule_on(self, features: Features) -> Ruling: ...

    def expresses(self, features: Features) -> bool:
        """Whether such a case can be put to the API, even if no outcome would be wrong."""
        return self.rule_on(features).status != "not_run"

    def learn(self, behaviours: dict[str, str]) -> None:
        """Take in what the probes saw, by topic."""
        return

    # Comparing outcomes.

    def inputs(self, batch: Batch) -> dict[str, Array]:
        """The arrays to send: the operands, and the tangents if the derivative needs any."""
        return batch.operands

    def keywords(self, batch: Batch) -> Attrs:
        """What the API's function may name."""
        return batch.program.attrs

    def call(self, batch: Batch) -> Call:
        return call_of(batch, self.keywords(batch))

    def earlier_call(self, batch: Batch) -> Batch | None:
        """What the same function must have been given before, for these cases to be what they are."""
        return None

    def in_eager_mode(self, case: Case) -> Batch:
        """The same computation, for the subject of this API in eager mode."""
        return case.batch

    def expected(self, batch: Batch, ruling: Ruling) -> Array | None:
        """A right value of the first result, if there is a result."""

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        """What is wrong with stacks that are named `pass/output`, the earliest pass first."""

    def meaning(self, case: Case) -> str:
        """What the case should compute, for a bug report."""

    # Proposing simpler cases.

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        """With `keep_slow`, without those that would turn a hang into a mere delay."""

    def complexity(self, case: Case) -> tuple[Any, ...]:
        """Orders cases that have equally many features."""

    def needed_features(self, minimal: Case) -> Features | None:
        """What the failure needs, if shrinking has tried to do without each feature. Otherwise neighbours tell."""
        return None

    def slowest(self, case: Case) -> Case:
        """The case, with whatever may have made it slow pushed as far as it goes."""
        return case


SubjectFactory: TypeAlias = Callable[[Implementation], Subject]
