"""Another subject under vmap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from xcheck.backends.contract import NOT_RUN, Ruling
from xcheck.backends.dialect import Api
from xcheck.errors import UsageError
from xcheck.spec.case import COTANGENT, OPERANDS, Batch, Case
from xcheck.spec.casefile import Operand, StoredCase, load_inputs, load_operand, to_lists
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import Array
from xcheck.spec.key import holds_booleans
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size, with_kinds
from xcheck.subject.failure import Failure
from xcheck.subject.mapped.lanes import (
    OWN_FEATURES,
    lane_count,
    mappable,
    mapping_features,
    rolled,
    unrolled,
)
from xcheck.subject.mapped.neighbours import MappedNeighbours
from xcheck.subject.mapped.outputs import expected_stack, wrong_outputs
from xcheck.subject.mapped.stream import MappedStream
from xcheck.subject.protocol import CaseStream, Draw, Guidance, Neighbours, Simplifier, Subject, Variation
from xcheck.worker.messages import Call

_NEVER = with_kinds(["view", "invalid", "second_backward", "second_order", "forward_mode"])
# The gradient of an operand that is not mapped is a sum over the lanes. These leave a term of it open, or inexact.
_NO_SUM = [
    Condition.parse(["shared_gradient", *terms])
    for terms in (
        ["tie|excluded_tie|non_finite|wide_value|full_width_cotangent|dtype=float16|dtype=bfloat16"],
        ["duplicate_index", "reduce=assign|access=write|access=fill"],
    )
]
_NO_SHARES = Condition.parse(["derivative", "tie", "mapped_inner_axis"])  # the oracle lists tied elements by position


class MappedSubject(Subject):
    def __init__(self, inner: Subject, api: Api) -> None:
        self.inner, self.never = inner, _NEVER
        if api.in_place:  # in a loop, the next lane would see the write
            self.never |= {"shared_data"}
        if api.data is not None:  # it is not passed
            self.never |= {"mapped_data"}
        self.choices, self.constant_features = inner.choices, inner.constant_features
        self.impossible_features = inner.impossible_features - OWN_FEATURES | self.never
        self.has_gradients = inner.has_gradients
        self.loop = lru_cache(maxsize=64)(partial(unrolled, kind=inner.batch_type))

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> CaseStream:
        return MappedStream(self.inner, self.ruled, size, rng, guidance)

    def neighbours(self, case: Case, variation: Variation) -> Neighbours:
        return MappedNeighbours(self.inner, self.ruled, case, variation)

    def load(self, stored: StoredCase, folder: Path) -> Case:
        axes, plain = stored.mapped, msgspec.structs.replace(stored, mapped={})
        operands = stored.operands()
        if not axes or not axes.keys() <= operands.keys() - {COTANGENT}:
            raise UsageError("a case of vmap needs `mapped`: the axis of each operand that is mapped over")
        own = {name: axis for name, axis in (axes | {COTANGENT: 0}).items() if name in operands}
        first = operands | {name: _first_lane(operands[name], axis, folder) for name, axis in own.items()}
        usual = {name: first.pop(name) for name in OPERANDS if name in first}
        lane = self.inner.load(msgspec.structs.replace(plain, **usual, others=first), folder)
        case = replace(load_inputs(Case, lane.program, plain, folder), mapped=axes)
        if len({case.shapes[name][axis] for name, axis in own.items()}) > 1:
            raise UsageError("the mapped axes must have one length")
        return case

    def measure(self, batch: Batch) -> list[Features]:
        lanes, own = lane_count(batch), mapping_features(batch)
        features = self.inner.measure(self.loop(batch))
        return [own.union(*features[start : start + lanes]) for start in range(0, len(features), lanes)]

    def admits(self, case: Case) -> bool:
        if not case.mapped or not case.mapped.keys() <= set(mappable(case)):
            return False
        loop = self.loop(case.batch)
        return all(self.inner.admits(loop.case(lane)) for lane in range(len(loop)))

    def rule_on(self, features: Features) -> Ruling:
        ruling = self.inner.rule_on(features)
        is_open = any(one.holds(features) for one in (*_NO_SUM, _NO_SHARES)) or (
            "no_gradient_outside" in ruling.allow and features >= {"shared_gradient", "outside_index"}
        )
        has_answer = ruling.status in ("defined", "unsupported") and features.isdisjoint(self.never)
        return ruling if has_answer and not is_open else NOT_RUN

    def keywords(self, batch: Batch) -> Attrs:
        return self.inner.keywords(self.loop(batch))

    def call(self, batch: Batch) -> Call:
        return self.inner.call(self.loop(batch)) | {"mapped": batch.mapped}

    def in_eager_mode(self, case: Case) -> Batch:
        return self.loop(case.batch)

    def expected(self, batch: Batch, ruling: Ruling) -> Array | None:
        return expected_stack(self.inner, self.loop(batch), lane_count(batch), ruling)

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        return wrong_outputs(self.inner, batch, self.loop(batch), outputs, ruling)

    def meaning(self, case: Case) -> str:
        return f"vmap gives what a loop gives, in which {self.inner.meaning(self.loop(case.batch).case(0))}"

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        return [
            self._simpler_mappings,
            *(partial(self._in_each_lane, one) for one in self.inner.simplifiers(keep_slow)),
        ]

    def _simpler_mappings(self, case: Case) -> Iterator[Case]:
        loop, axes = self.loop(case.batch), case.mapped
        for count in range(1, min(len(loop), 3)):
            for rows in combinations(range(len(loop)), count):
                yield rolled(loop.select(list(rows)), count, axes).case(0)
        yield rolled(loop, len(loop), dict.fromkeys(axes, 0)).case(0)
        for name in axes if len(axes) > 1 else ():
            yield rolled(loop, len(loop), {other: axis for other, axis in axes.items() if other != name}).case(0)

    def _in_each_lane(self, simplifier: Simplifier, case: Case) -> Iterator[Case]:
        """The same move in each lane, where that leaves them alike; or else the first lane's in all."""
        loop = self.loop(case.batch)
        others = [simplifier(loop.case(lane)) for lane in range(1, len(loop))]
        for first in simplifier(loop.case(0)):
            lanes = [first, *(next(one, first) for one in others)]
            lanes = lanes if len(set(map(_form, lanes))) == 1 else [first] * len(loop)
            stacks = {name: np.stack([lane.operands[name] for lane in lanes]) for name in first.operands}
            if not case.mapped.keys().isdisjoint(stacks):
                yield rolled(first.batch.with_operands(stacks), len(loop), case.mapped).case(0)

    def complexity(self, case: Case) -> tuple[Any, ...]:
        first = self.inner.complexity(self.loop(case.batch).case(0))
        return lane_count(case), len(case.mapped), sum(case.mapped.values()), *first

    def needed_features(self, minimal: Case) -> Features | None:
        needed = self.inner.needed_features(self.loop(minimal.batch).case(0))
        # Some operand must be mapped, and shrinking tries no other.
        return None if needed is None else needed | mapping_features(minimal) & {"several_lanes", "mapped_inner_axis"}

    def ruled(self, batch: Batch) -> Draw | None:
        """The cases that may be run, and that share the ruling of the first of them."""
        rows = [row for row in range(len(batch)) if self.admits(batch.case(row))]
        if not rows:
            return None
        features = self.measure(batch := batch.select(rows))
        rulings = list(map(self.rule_on, features))
        ruling = next((one for one in rulings if one.status != "not_run"), None)
        rows = [row for row, own in enumerate(rulings) if own == ruling]
        return None if ruling is None else Draw(batch, features, ruling).select(rows)


def _form(case: Case) -> object:
    layouts = [(name, array.dtype, array.shape) for name, array in case.operands.items()]
    return *case.program.lines({}), *layouts, case.derivative, case.wrt


def _first_lane(operand: Operand, axis: int, folder: Path) -> Operand:
    array = load_operand(operand, "bool" if holds_booleans(operand.values) else "float64", folder)
    if axis not in range(array.ndim) or not array.shape[axis]:
        raise UsageError(f"an operand of shape {array.shape} cannot be mapped over axis {axis}")
    lane = np.asarray(array.take(0, axis))
    return Operand(operand.dtype, list(lane.shape), to_lists(lane))
