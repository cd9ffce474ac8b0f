"""Mapped cases that are like a minimal one but for one feature."""

from dataclasses import replace

import numpy as np

from xcheck.spec.case import Batch, Case
from xcheck.spec.vocabulary import Features
from xcheck.subject.mapped.lanes import OWN_FEATURES, Axes, Ruler, feature_of, lane_count, mappable, rolled, unrolled
from xcheck.subject.protocol import Subject, Variation


class MappedNeighbours:
    def __init__(self, subject: Subject, ruled: Ruler, case: Case, variation: Variation) -> None:
        self.ruled, self.variation, without = ruled, variation, variation.without
        own = {name: getattr(variation, name) - OWN_FEATURES for name in ("features", "required", "likely", "entailed")}
        inner = replace(variation, **own, without="" if without in OWN_FEATURES else without)
        self.inner = subject.neighbours(unrolled(case.batch, subject.batch_type).case(0), inner)
        self.lanes = 1 if without == "several_lanes" else lane_count(case)
        self.mapped = {feature_of(case, name): axis for name, axis in case.mapped.items()}

    def draw(self, draws: int, misses: int) -> tuple[Batch, list[Features]] | None:
        if (drawn := self.inner.draw(draws, misses)) is None or not (axes := self._axes(loop := drawn[0])):
            return None
        rows = np.arange(max(len(loop), self.lanes)) % len(loop)
        loop = loop.with_operands({name: stack[rows] for name, stack in loop.operands.items()})
        if (draw := self.ruled(rolled(loop, self.lanes, axes))) is None:
            return None
        required, without = self.variation.required, self.variation.without
        kept = [row for row, has in enumerate(draw.features) if required <= has and without not in has]
        return (draw.batch.select(kept), draw.select(kept).features) if kept else None

    def _axes(self, loop: Batch) -> Axes:
        """As in the minimal case, but for the feature to do without."""
        without, names = self.variation.without, mappable(loop)
        if without in ("shared_data", "shared_gradient"):
            return {name: self.mapped.get(feature_of(loop, name), 0) for name in names}
        others = [name for name in names if feature_of(loop, name) != without]
        chosen = [name for name in others if feature_of(loop, name) in self.mapped] or others
        return {
            name: 0 if without == "mapped_inner_axis" else self.mapped.get(feature_of(loop, name), 0) for name in chosen
        }
