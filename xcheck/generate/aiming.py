"""Changing a recipe so that its cases meet a condition, or stay out of some."""

from dataclasses import replace

from xcheck.generate.recipe import Recipe, settle
from xcheck.generate.shapes import STRUCTURAL
from xcheck.generate.space import Domain
from xcheck.spec.conditions import Condition
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, Features, in_order

# What a case may have although its recipe does not ask for it.
_BY_CHANCE = STRUCTURAL | {
    *("duplicate_index", "unsorted_index", "index_longer", "index_shorter", "one_index", "first_index", "last_index"),
    *("length_one", "negative_value", "nonuniform_cotangent", "size>=9", "flat"),
    *("single_item", "several_items", "basic_key", "full_slice", "ellipsis", "new_axis", "integer_item", "slice_item"),
    *("advanced_key", "array_item", "mask_item", "several_arrays", "arrays_apart", "order_matters"),
    *("several_segments", "long_segment"),
}


def avoiding(recipe: Recipe, closed: list[Condition], kept: Features, rng: Rng) -> Recipe | None:
    """`recipe` less one feature of each condition that it might meet. None if only `kept` or categories could go."""
    likely = recipe.intended | _BY_CHANCE - recipe.off
    for condition in closed:
        if condition.holds(likely):
            droppable = [term for term in condition.terms if not term <= CATEGORICAL and kept.isdisjoint(term)]
            if not droppable:
                return None
            recipe = recipe.without(rng.choice(droppable))
            likely = recipe.intended | _BY_CHANCE - recipe.off
    return recipe


def aimed_at(recipe: Recipe, condition: Condition, space: Domain, rng: Rng) -> Recipe | None:
    """`recipe` with the features of a condition. None if its attributes or dtypes are not the condition's."""
    wanted = [rng.choice(in_order(term)) for term in condition.terms if not term <= CATEGORICAL]
    on = settle(recipe.on.union(wanted), space.never, rng)
    aimed = replace(recipe, on=on, off=recipe.off - on)
    return aimed if condition.holds(aimed.intended) else None
