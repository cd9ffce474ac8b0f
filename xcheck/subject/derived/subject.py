"""A derived op as a subject."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from xcheck.backends.contract import Ruling
from xcheck.derived import cases
from xcheck.derived.op import DerivedOp, changed, op_of
from xcheck.derived.shrinking import MOVES
from xcheck.generate.plainer import with_index_dtype
from xcheck.generate.space import ANY
from xcheck.oracle.comparison import equal
from xcheck.oracle.flow import Flow
from xcheck.oracle.values import is_defined, result
from xcheck.spec.case import Batch, Case
from xcheck.spec.casefile import StoredCase, array_from_lists
from xcheck.spec.dtypes import DTYPES, Array, Shape
from xcheck.spec.ops import CHOICES
from xcheck.spec.probe import ACCEPTS, Probe
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size
from xcheck.subject.common.subject import OracleSubject
from xcheck.subject.derived.neighbours import DerivedNeighbours
from xcheck.subject.derived.stream import DerivedStream
from xcheck.subject.protocol import Guidance, Implementation, Simplifier, Variation


class DerivedSubject(OracleSubject):
    def __init__(self, tested: Implementation, op: DerivedOp) -> None:
        super().__init__(tested)
        self.op, self.has_huge_cases = op, op.looks_up_rows

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> DerivedStream:
        return DerivedStream(self.op, self.contract, size, rng, guidance)

    def neighbours(self, case: Case, variation: Variation) -> DerivedNeighbours:
        return DerivedNeighbours(self.op, self.domain, case, variation)

    def load(self, stored: StoredCase, folder: Path) -> Case:
        return cases.load_case(stored, folder, self.op)

    def adopt(self, case: Case) -> Case | None:
        own = self.respelled(case)
        if own is None or (own.derivative, own.wrt, own.views) != (case.derivative, case.wrt, case.views):
            return None
        shapes = self.out_shape(case.batch), self.out_shape(own.batch)
        if own.attrs == case.attrs or shapes == (None, None):
            return own
        is_same = shapes[0] == shapes[1] and equal(*(result(cases.lower(one.batch)) for one in (case, own))).all()
        return own if is_same else None

    def respelled(self, case: Case) -> Case | None:
        """The same call in this API's conventions, which may give it another answer, with what it can differentiate."""
        if op_of(case) != self.op:
            return None
        domain, conventions = self.domain, self.op.conventions
        wrt = tuple(name for name in case.wrt if name in domain.differentiable)
        case = replace(case, wrt=wrt) if wrt and case.derivative in domain.derivatives else case.forward_only()
        views = {name: view for name, view in case.views.items() if f"{case.part_of(name)}_{view}" not in domain.never}
        case = replace(case, views=views)
        if self.admits(case):
            return case
        if cases.out_shape_of(case.batch) is None:
            free = [name for name in conventions if name != "boundaries"]  # other boundaries need other operands
            relabelled = (changed(case, case.attrs | {name: one[name] for name in free}) for one in domain.variants)
            return next(filter(self.admits, relabelled), None)
        for variant in sorted(domain.variants, key=lambda one: [one[name] != case.attrs[name] for name in conventions]):
            own = self.op.respelled(case, {name: variant[name] for name in conventions})
            if own is not None and self.admits(own):
                return own
        return None

    def other_probes(self) -> Iterator[Probe]:
        for entry in self.op.description.probes:
            stored = msgspec.convert(entry.case | {"op": self.op.name}, StoredCase)
            written = self.load(stored, Path())
            case = self.respelled(with_index_dtype(written, DTYPES[self.domain.categories["index_dtype"][0]]))
            if case is None or case.derivative != written.derivative:
                continue
            outcomes = {name: array_from_lists(values, case.dtype) for name, values in entry.outcomes.items()}
            yield Probe(entry.topic, case, outcomes or self._plain_outcome(case), entry.output)

    def _plain_outcome(self, case: Case) -> dict[str, Array]:
        is_valid = cases.out_shape_of(case.batch) is not None
        return {ACCEPTS: np.asarray(result(cases.lower(case.batch))[0, ...])} if is_valid else {}

    def measure(self, batch: Batch) -> list[Features]:
        return cases.measure(batch)

    def admits(self, case: Case) -> bool:
        def allows(variant: Attrs) -> bool:
            pinned = [name for name in variant if name in CHOICES or (name == "axis" and variant[name] != ANY)]
            return all(variant[name] == case.attrs[name] for name in pinned)

        return (
            op_of(case) == self.op
            and self.domain.takes(case.batch)
            and not self.op.objection(case)
            and is_defined(case.attrs, case.dtype)
            and any(map(allows, self.domain.variants))
            and self.admits_size(case.batch)
        )

    def table_of(self, batch: Batch) -> tuple[int, tuple[Any, ...]] | None:
        return 0, (...,)

    def lower(self, batch: Batch, ruling: Ruling) -> Flow:
        return cases.lower(batch)

    def out_shape(self, batch: Batch) -> Shape | None:
        return cases.out_shape_of(batch)

    def meaning(self, case: Case) -> str:
        return self.op.meaning(case)

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        return [partial(cast(Any, move), domain=self.domain) for move in MOVES]
