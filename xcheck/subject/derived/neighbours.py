"""A derived op's cases that are like a minimal one but for one feature."""

import numpy as np

from xcheck.derived.cases import measure, out_shape_of
from xcheck.derived.drawing import draw_batch
from xcheck.derived.op import DerivedOp, changed
from xcheck.derived.shrinking import with_fitting_cotangent
from xcheck.generate.plainer import retyped, with_index_dtype
from xcheck.generate.recipe import Recipe
from xcheck.generate.space import Domain
from xcheck.spec.case import Batch, Case
from xcheck.spec.vocabulary import LARGE, Features, with_implied, with_kinds
from xcheck.subject.common.neighbours import LOW_STRUCTURE, RecipeNeighbours
from xcheck.subject.protocol import Variation

_CASES = 2
_BASIC_ITEMS = with_kinds(["new_axis", "slice_item"])


class DerivedNeighbours(RecipeNeighbours):
    def __init__(self, op: DerivedOp, domain: Domain, case: Case, variation: Variation) -> None:
        self.op = op
        super().__init__(domain, case, variation)

    def _allowed(self) -> Features:
        # A minimal case may lie in two bugs. If an item that was found needless came back by chance, its bug would
        # make the other's features look needless too, and the trigger would have neither's.
        variation = self.variation
        needless = (variation.features & _BASIC_ITEMS) - with_implied(variation.required | variation.entailed)
        # Whatever takes the place of an item or a feature needs an axis too.
        return super()._allowed() - needless | LOW_STRUCTURE | {"nonuniform_cotangent"}

    def _batch(self, recipe: Recipe, draws: int) -> Batch | None:
        if self.category and not draws:
            return self._restated(recipe)
        return draw_batch(self.op, self.domain, recipe, 1 if f"size>={LARGE}" in recipe.on else _CASES, self.rng)

    def _measure(self, batch: Batch) -> list[Features]:
        return measure(batch) if self.domain.takes(batch) and not self.op.objection(batch) else []

    def _restated(self, recipe: Recipe) -> Batch | None:
        """The minimal case itself, with the recipe's attributes and dtypes: the likeliest to fail again."""
        attrs = self._own_attrs()
        if out_shape_of(self.case.batch) is None:
            return None
        if (case := self.op.respelled(self.case, {name: attrs[name] for name in self.op.conventions})) is None:
            return None
        case = with_fitting_cotangent(changed(case, attrs))
        with np.errstate(all="ignore"):
            case = retyped(case if recipe.dtype.inexact else case.forward_only(), recipe.dtype, self.domain)
        return with_index_dtype(case, recipe.index_dtype).batch
