"""An op's formula as a subject."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from xcheck.backends.contract import Ruling
from xcheck.generate import probes, simplify
from xcheck.generate.adapt import adapted
from xcheck.generate.features import measure
from xcheck.generate.space import Space
from xcheck.oracle.flow import Flow, lower
from xcheck.oracle.parts import passes_in_parts, whole_outputs
from xcheck.spec.case import Batch, Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.formula_case import FormulaBatch, FormulaCase, load_case
from xcheck.spec.geometry import TUPLE_AXIS
from xcheck.spec.probe import Probe
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size
from xcheck.subject.common.subject import OracleSubject
from xcheck.subject.failure import Failure
from xcheck.subject.formula.neighbours import FormulaNeighbours
from xcheck.subject.formula.stream import FormulaStream
from xcheck.subject.protocol import Guidance, Implementation, Simplifier, Subject, Variation


class FormulaSubject(OracleSubject):
    batch_type = FormulaBatch

    def __init__(self, tested: Implementation) -> None:
        super().__init__(tested)
        self.has_huge_cases = self.space.fixed_data in (None, 0)

    @property
    def space(self) -> Space:
        return self.contract.space

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> FormulaStream:
        return FormulaStream(self.contract, size, rng, guidance)

    def neighbours(self, case: Case, variation: Variation) -> FormulaNeighbours:
        return FormulaNeighbours(self.space, cast(FormulaCase, case), variation)

    def load(self, stored: StoredCase, folder: Path) -> FormulaCase:
        return load_case(stored, folder, self.space.op)

    def adopt(self, case: Case) -> FormulaCase | None:
        own = adapted(case, self.space) if isinstance(case, FormulaCase) else None
        return own if own and (own.derivative, own.wrt, own.views) == (case.derivative, case.wrt, case.views) else None

    def index_probes(self) -> Iterable[Probe]:
        return probes.index_probes(self.space)

    def other_probes(self) -> Iterable[Probe]:
        return probes.other_probes(self.space)

    def measure(self, batch: Batch) -> list[Features]:
        return measure(cast(FormulaBatch, batch), self.space.fixed_data is not None)

    def admits(self, case: Case) -> bool:
        is_own = isinstance(case, FormulaCase) and case.op == self.space.op and self.space.admits(case.batch)
        return is_own and self.admits_size(case.batch)

    def table_of(self, batch: Batch) -> tuple[int, tuple[Any, ...]] | None:
        own = cast(FormulaBatch, batch)
        if not own.is_valid or len((skeleton := own.geometry.skeleton).data) != len(own.shapes["data"]):
            return None
        if not skeleton.lookups or not self.space.named.is_free("data", skeleton.axis):
            return None
        return skeleton.axis, (slice(None), *(0 if axis == TUPLE_AXIS else slice(None) for axis in skeleton.indices))

    def learn(self, behaviours: dict[str, str]) -> None:
        self.contract.learn(behaviours)

    def lower(self, batch: Batch, ruling: Ruling) -> Flow:
        return lower(cast(FormulaBatch, batch), ruling.reading)

    def expected(self, batch: Batch, ruling: Ruling) -> Array:
        whole, own = super().expected, cast(FormulaBatch, batch)
        return whole_outputs(own, lambda part: {"out": whole(part, ruling)}, ruling.reading)["out"]

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        whole, own = super().compare, cast(FormulaBatch, batch)
        passes = passes_in_parts(own, outputs, lambda part, stacks: not whole(part, stacks, ruling), ruling.reading)
        return [] if passes else whole(batch, outputs, ruling)

    def out_shape(self, batch: Batch) -> Shape | None:
        own = cast(FormulaBatch, batch)
        return own.geometry.out_shape if own.is_valid else None

    def meaning(self, case: Case) -> str:
        settings = [f"{name}={case.attrs[name]}" for name in ("reduce", "alpha") if name in case.attrs]
        unusual = " and ".join(one for one in settings if one != "reduce=assign")
        return self.space.op.formula.text + (f", with {unusual}" if unusual else "")

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        moves = [move for move in simplify.MOVES if not (keep_slow and move is simplify.huge_indices)]
        return [partial(_in_space, self.space, move) for move in moves]

    def slowest(self, case: Case) -> FormulaCase:
        return simplify.with_extreme_indices(cast(FormulaCase, case))


def _in_space(space: Space, move: simplify.Move, case: Case) -> Iterator[Case]:
    return move(cast(FormulaCase, case), space)


def space_of(subject: Subject) -> Space:
    """For the commands that restate a case of one formula as a case of another: diff, try and bench."""
    assert isinstance(subject, FormulaSubject)
    return subject.space
