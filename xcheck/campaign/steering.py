"""Keeping a search out of the inputs that have nothing more to tell."""

from collections import Counter
from dataclasses import replace

from xcheck.backends.contract import Ruling
from xcheck.generate.recipe import Dice, Recipe, settle
from xcheck.generate.shapes import STRUCTURAL
from xcheck.generate.space import Space
from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, Features, in_order

# What a case may have although its recipe does not ask for it.
_BY_CHANCE = STRUCTURAL | {
    *("duplicate_index", "unsorted_index", "index_longer", "index_shorter", "one_index", "first_index", "last_index"),
    *("length_one", "negative_value", "nonuniform_cotangent", "size>=9", "flat"),
}
_OPENNESS_OF_A_CHECK = 0.4  # a dtype is refused whatever the case, but a check of shapes or indices may have a hole


class Steering:
    def __init__(self, space: Space, dice: Dice) -> None:
        self.space, self.dice = space, dice
        self.openness: dict[Condition, float] = {}  # the chance that a batch may enter each condition
        self.focus: list[Condition] = []  # where to aim the next batches
        self._refusals: Counter[Condition] = Counter()

    def closed(self) -> list[Condition]:
        """The conditions that the next batch must stay out of."""
        random = self.dice.random
        return [condition for condition, chance in self.openness.items() if random() >= chance]

    def avoiding(self, recipe: Recipe, closed: list[Condition], kept: Features) -> Recipe | None:
        """`recipe` less one feature of each condition that it might meet. None if that feature cannot go."""
        likely = recipe.intended | _BY_CHANCE - recipe.off
        for condition in closed:
            if condition.holds(likely):
                term = self.dice.choice(condition.terms) if condition.terms else CATEGORICAL
                if term <= CATEGORICAL or not (self.space.always | kept).isdisjoint(term):
                    return None
                recipe = recipe.without(term)
                likely = recipe.intended | _BY_CHANCE - recipe.off
        return recipe

    def aimed(self, recipe: Recipe, condition: Condition) -> Recipe | None:
        """`recipe` with the features of a condition. None if its attributes or dtypes are not the condition's."""
        wanted = [self.dice.choice(in_order(term)) for term in condition.terms if not term <= CATEGORICAL]
        on = settle(recipe.on.union(wanted), self.space.never, self.dice)
        aimed = replace(recipe, on=on, off=recipe.off - on)
        return aimed if condition.holds(aimed.intended) else None

    def refused(self, batch: Batch, ruling: Ruling, phase: str) -> Condition:
        """Take note of an acceptable error. Returns what was refused."""
        if phase in ("forward_mode", "second_order"):
            about = Condition.parse([phase])
        elif ruling.about is not None and phase in ruling.may_refuse:
            about = ruling.about
        else:
            about = Condition.parse([f"dtype={batch.dtype.name}"])
        # Each reduction has code of its own, and so has each pass. One may let through what the others refuse.
        narrower = [f"reduce={batch.reduce}"] * batch.op.scatters + ["derivative"] * (phase != "forward")
        narrower += [f"index_dtype={batch.index_dtype.name}"] * (phase not in ruling.may_refuse)
        is_check = about is ruling.about and not all(term <= CATEGORICAL for term in about.terms)
        self.tire_of(Condition.of([*about.terms, *Condition.parse(narrower).terms]), is_check * _OPENNESS_OF_A_CHECK)
        return about

    def tire_of(self, condition: Condition, floor: float = 0) -> None:
        """Try these inputs less often each time that they lead nowhere. Even `floor` sinks, but slowly."""
        self._refusals[condition] += 1
        times = self._refusals[condition]
        chance = max(floor / (1 + times / 100), 3 / (1 + times) ** 1.2)
        self.openness[condition] = min(chance, self.openness.get(condition, 1))
