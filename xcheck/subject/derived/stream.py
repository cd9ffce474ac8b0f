"""A derived op's batches."""

from collections.abc import Iterator

from xcheck.backends.contract import Contract
from xcheck.derived.cases import measure
from xcheck.derived.drawing import draw_batch, invalid_batches, rates_of
from xcheck.derived.op import DerivedOp
from xcheck.derived.sweep import aimed_recipe, sweep
from xcheck.generate.recipe import Recipe
from xcheck.spec.case import Batch
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import LARGE, Features, Size
from xcheck.subject.common.stream import MOST_FRUITLESS_RECIPES, RecipeStream
from xcheck.subject.protocol import Draw, Guidance

_BATCHES_AS_ONE = 4  # where a dialect asks for many batches of one shape, so many of them are one larger batch


class DerivedStream(RecipeStream):
    # A trigger can be far wider than its bug, and a planned case comes only once. So those keep out only of inputs
    # that have hung, that keep killing workers, or that have been refused many times.
    boldness = 50

    def __init__(self, op: DerivedOp, contract: Contract, size: Size, rng: Rng, guidance: Guidance) -> None:
        super().__init__(contract, size, rng, guidance, rates_of(op))
        self.op = op

    def _measure(self, batch: Batch) -> list[Features]:
        return measure(batch)

    def _drawn(self, recipe: Recipe, cases: int = 1) -> Batch | None:
        return draw_batch(self.op, self.domain, recipe, cases, self.rng)

    def _spoiled(self, rng: Rng) -> Iterator[Batch]:
        for form in self.op.forms:
            if recipe := aimed_recipe(self.op, self.domain, form, rng):
                yield from invalid_batches(self.op, self.domain, recipe, rng)

    def _swept(self) -> Iterator[Draw]:
        for batch in sweep(self.op, self.domain, self.contract.expresses, self.rng) if self.size != "large" else ():
            closed = self.guidance.closed(self.boldness)
            if self._is_affordable(batch) and (draw := self._ruled(batch, closed)):
                yield draw

    def _is_affordable(self, batch: Batch) -> bool:
        return self.guidance.affords(batch.shapes[name] for name in batch.program.roles)

    def _random(self) -> Iterator[Draw]:
        least = self.contract.pace.batches_per_shape // _BATCHES_AS_ONE
        while self._fruitless < MOST_FRUITLESS_RECIPES:
            recipe, closed = self._next_recipe()
            if recipe is None:
                continue
            is_single = not recipe.on.isdisjoint((f"size>={LARGE}", "empty", "outside_index"))
            cases = 1 if is_single else max(least, self._wanted_cases(recipe))
            batch = draw_batch(self.op, self.domain, recipe, cases, self.rng)
            if batch is not None and self._is_affordable(batch) and (draw := self._ruled(batch, closed)):
                self._fruitless = 0
                self._batches += 1
                yield draw
