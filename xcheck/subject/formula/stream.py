"""A formula's batches. Where compiling is costly, several share a signature or a shape."""

from collections.abc import Iterator
from typing import cast

from xcheck.backends.contract import Contract
from xcheck.generate.batches import draw_batch, fill, invalid_batches
from xcheck.generate.features import measure
from xcheck.generate.recipe import Recipe
from xcheck.generate.shapes import RACE_SHAPES, draw_shapes, draw_signature
from xcheck.generate.sweep import sweep
from xcheck.oracle.values import is_defined
from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.formula_case import FormulaBatch
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import GROUPS, SIZES, Features, Size, with_implied, with_kinds
from xcheck.subject.common.stream import MOST_FRUITLESS_RECIPES, RecipeStream
from xcheck.subject.protocol import Draw, Guidance

_CASES_PER_AIM = 2
# A race needs too many features at once to be left to chance, so one batch of each reducing scatter aims at it.
_RACE, _BATCHES_BEFORE_RACE = with_implied(["contention", f"size>={SIZES[-1]}", "trailing_axes", "rank>=2"]), 30
_SIGNATURE_FEATURES = with_kinds(["derivative", "view"]) - {"nonuniform_cotangent", "full_width_cotangent"}
_NEED_THEIR_SHAPES = {"contention", "one_index"}
_CONTENT_FEATURES = frozenset([*GROUPS["indices"], *GROUPS["values"], "full_width_cotangent"]) - _NEED_THEIR_SHAPES
# The valid cases that are made invalid. Only an API with batch dimensions has the last one as it stands.
_TO_SPOIL = ("rank=1", "trailing_axes index_rank>=2", "leading_axes deep_tuple rank>=3", "batch_dims rank>=2")


class FormulaStream(RecipeStream):
    def __init__(self, contract: Contract, size: Size, rng: Rng, guidance: Guidance) -> None:
        super().__init__(contract, size, rng, guidance)
        self.space = contract.space
        self._race = None if size == "small" or contract.api.like else self._race_recipe()

    def _race_recipe(self) -> Recipe | None:
        space = self.space
        variant = next((one for one in space.variants if one.get("reduce") == "add"), None)
        if variant is None or not _RACE.isdisjoint(space.never):
            return None
        dtypes = space.categories["dtype"][0], space.categories["index_dtype"][0]
        return Recipe(variant, *dtypes, _RACE | space.always, space.never | {"rank>=3"})

    def _special_recipe(self) -> Recipe | None:
        if self._race is None or self._batches < _BATCHES_BEFORE_RACE or not self.guidance.affords(RACE_SHAPES):
            return super()._special_recipe()
        recipe, self._race = self._race, None
        return recipe

    def _measure(self, batch: Batch) -> list[Features]:
        return measure(cast(FormulaBatch, batch), self.space.fixed_data is not None)

    def _ruled(self, batch: Batch | None, closed: list[Condition]) -> Draw | None:
        return super()._ruled(batch if batch and self.space.named.fit(batch.shapes) else None, closed)

    def _drawn(self, recipe: Recipe, cases: int = 1) -> Batch | None:
        return draw_batch(self.space, recipe, cases, self.rng)

    def _spoiled(self, rng: Rng) -> Iterator[Batch]:
        space = self.space
        dtype, index_dtype = space.categories["dtype"][0], space.categories["index_dtype"][0]
        variants = [variant for variant in space.variants if is_defined(variant, DTYPES[dtype])]
        for features in _TO_SPOIL if variants else ():
            on = with_implied(features.split()) | space.always
            recipe = Recipe(rng.choice(variants), dtype, index_dtype, on, space.never | {"length_one", "rank>=4"}, 3)
            yield from invalid_batches(space, recipe, rng)

    def _swept(self) -> Iterator[Draw]:
        for recipe in sweep(self.space, self.size, self.rng):
            if signature := draw_signature(self.space, recipe, self.rng):
                shapes = draw_shapes(self.space, signature, recipe, self.rng)
                if self.guidance.affords(shapes.of_operands):
                    cases = min(_CASES_PER_AIM, self._most_cases(shapes.of_operands, recipe))
                    batch = fill(self.space, shapes, recipe, cases, self.rng)
                    if draw := self._ruled(batch, self.guidance.closed(self.boldness)):
                        yield draw

    def _random(self) -> Iterator[Draw]:
        pace = self.contract.pace
        while self._fruitless < MOST_FRUITLESS_RECIPES:
            first, closed = self._next_recipe()
            if first is not None and "invalid" in first.on:  # it is aimed at a bug that was found
                yield from filter(None, [self._ruled(self._drawn(first), closed)])
                continue
            if first is None or (signature := draw_signature(self.space, first, self.rng)) is None:
                continue
            for shape_number in range(pace.shapes_per_signature):
                recipe, closed = self._next_recipe(first, _SIGNATURE_FEATURES) if shape_number else (first, closed)
                if recipe is None:
                    continue
                shapes = draw_shapes(self.space, signature, recipe, self.rng)
                if not self.guidance.affords(shapes.of_operands):
                    continue
                for batch_number in range(pace.batches_per_shape):
                    kept = (recipe.on | _SIGNATURE_FEATURES) - _CONTENT_FEATURES if batch_number else frozenset()
                    content, closed = self._next_recipe(recipe, kept) if batch_number else (recipe, closed)
                    if content is None:
                        continue
                    cases = min(self._wanted_cases(content), self._most_cases(shapes.of_operands, content))
                    if draw := self._ruled(fill(self.space, shapes, content, cases, self.rng), closed):
                        self._fruitless = 0
                        self._batches += 1
                        yield draw
