"""Another subject's batches as mapped cases: first a few that every seed gets, and then random ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, product

from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import Shape
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size
from xcheck.subject.mapped.lanes import OWN_FEATURES, Ruler, mappable, rolled
from xcheck.subject.protocol import Draw, Guidance, Subject

_LANES, _LANE_WEIGHTS = (1, 2, 3), (1, 4, 4)
_MAPPINGS_TRIED, _INNER_AXIS_RATE = 4, 0.4
_MOST_FRUITLESS_DRAWS = 500
_SWEPT_LANES, _SWEPT_CASES = 2, 2


def _is_about_mapping(condition: Condition) -> bool:
    return not all(map(OWN_FEATURES.isdisjoint, condition.terms))


class _InnerGuidance:
    """Keeps the inner stream out of the conditions that say nothing of the mapping."""

    def __init__(self, outer: Guidance) -> None:
        self.outer = outer
        self.focus: list[Condition] = []

    def closed(self, boldness: float = 1) -> list[Condition]:
        return [condition for condition in self.outer.closed(boldness) if not _is_about_mapping(condition)]

    def affords(self, shapes: Iterable[Shape]) -> bool:
        return self.outer.affords(shapes)

    def expects_refusal(self, features: Features) -> bool:
        return self.outer.expects_refusal(features)


class MappedStream:
    def __init__(self, subject: Subject, ruled: Ruler, size: Size, rng: Rng, guidance: Guidance) -> None:
        self.subject, self.ruled, self.rng, self.guidance = subject, ruled, rng, guidance
        self.inner = subject.stream(size, rng, _InnerGuidance(guidance))

    def __iter__(self) -> Iterator[Draw]:
        return chain(self._swept(), self._random())

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        draw = self.inner.plain(wanted, cases)
        return draw and self._over_indices(draw.batch, lanes=1)

    def _over_indices(self, loop: Batch, lanes: int) -> Draw | None:
        """With only the indices mapped if the API can take that, and else with all operands."""
        mappings = filter(None, (loop.program.having("indices"), mappable(loop)))
        draws = (self.ruled(rolled(loop, min(lanes, len(loop)), dict.fromkeys(names, 0))) for names in mappings)
        return next(filter(None, draws), None)

    def _swept(self) -> Iterator[Draw]:
        """Each mode and reduction over mapped indices, with one index to a lane and with several.

        That is what vmap is mostly used for, and a single index often has a batching rule of its own.
        """
        choices = self.subject.choices
        plain = {choices["dtype"][0], choices["index_dtype"][0], *["backward"] * self.subject.has_gradients}
        modes = [{mode, *["outside_index"] * (mode != "mode=raise")} for mode in choices.get("mode", ())]
        reductions = [{reduce} for reduce in choices.get("reduce", ())[1:]]
        for setting, index in product(modes + reductions, ({"scalar_index"}, set())):
            if draw := self.inner.plain(frozenset(plain | setting | index), _SWEPT_LANES * _SWEPT_CASES):
                yield from filter(None, [self._over_indices(draw.batch, _SWEPT_LANES)])

    def _random(self) -> Iterator[Draw]:
        fruitless = 0
        for draw in self.inner:
            self.guidance.focus.clear()
            closed = list(filter(_is_about_mapping, self.guidance.closed()))
            if mapped := draw.ruling.has_answer and self._mapped(draw.batch, closed):
                fruitless = 0
                yield mapped
            elif (fruitless := fruitless + 1) > _MOST_FRUITLESS_DRAWS:
                return

    def _mapped(self, loop: Batch, closed: list[Condition]) -> Draw | None:
        """Batches of one shape get one mapping, so that they share a compile."""
        rng = Rng(self.rng.key, *loop.shapes.items(), *loop.program.lines({}), loop.dtype.name, loop.wrt)
        if loop.derivative not in (None, "backward"):
            loop = loop.forward_only() if loop.cotangent is None else replace(loop, derivative="backward")
        for _ in range(_MAPPINGS_TRIED):
            lanes = min(len(loop), *rng.choices(_LANES, _LANE_WEIGHTS))
            ranks = {name: len(loop.shapes[name]) for name in rng.subset(mappable(loop))}
            axes = {name: rng.randint(0, rank) * rng.chance(_INNER_AXIS_RATE) for name, rank in ranks.items()}
            if (draw := self.ruled(rolled(loop, lanes, axes))) is None:
                continue
            if rows := [row for row, has in enumerate(draw.features) if not any(one.holds(has) for one in closed)]:
                return draw.select(rows)
        return None
