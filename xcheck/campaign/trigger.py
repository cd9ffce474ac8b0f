"""Which features of a minimal case its failure cannot do without.

Fresh cases that lack one feature are generated and run. The dice do not depend on the run's seed, so two runs that
reach minimal cases with the same features name the same trigger.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from xcheck.campaign.examiner import Examiner
from xcheck.campaign.shrink import essential
from xcheck.generate.batches import draw_batch, fill
from xcheck.generate.recipe import FAMILIES, Dice, Recipe, settle
from xcheck.generate.shapes import STRUCTURAL, Shapes
from xcheck.generate.space import ANY
from xcheck.oracle.values import reduces
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.ops import CHOICES, Attrs
from xcheck.spec.vocabulary import (
    CATEGORICAL,
    GROUPS,
    INCIDENTAL,
    LARGE,
    VOCABULARY,
    Features,
    implied_by,
    in_order,
    kinds_of,
    with_implied,
    with_kinds,
)

# Runs those rows of a batch that may be run. Returns the features of the ones that fail, or None if none could run.
Runner: TypeAlias = Callable[[Batch, list[Features]], list[Features] | None]

_DRAWS, _BATCHES, _CASES = 14, 6, 5
_LOW_STRUCTURE = frozenset(["rank>=2", "rank>=3", "leading_axes", "trailing_axes"])
# What a case that is not tiny has by itself.
_AMBIENT = _LOW_STRUCTURE | {"size>=9", "duplicate_index", "unsorted_index", "index_longer", "nonuniform_cotangent"}
# If no case lacks one of these while it has the rest of the trigger, the rest says it already.
_DERIVABLE = frozenset([*GROUPS["shapes"], *GROUPS["sizes"], "duplicate_index", "index_longer"]) | INCIDENTAL
_CONTRASTS = {"dtype": ("float64", "int32"), "index_dtype": ("int32",)}


def plain_trigger(features: Features, examiner: Examiner) -> Condition:
    """The trigger as far as the minimal case alone tells it."""
    unusual = [f"{name}={value}" for name, values in examiner.space.categories.items() for value in values[1:]]
    return _condition(
        essential(features) - examiner.space.always, [frozenset([name]) for name in unusual if name in features]
    )


def _condition(needed: Features, terms: list[Features]) -> Condition:
    specific = needed.difference(*map(implied_by, needed))
    return Condition.of([*terms, *(frozenset([name]) for name in specific)])


class TriggerSearch:
    def __init__(self, case: Case, examiner: Examiner, run: Runner) -> None:
        self.case, self.examiner, self.space, self.run = case, examiner, examiner.space, run
        (features,) = examiner.measure(case.batch)
        self.features = features - CATEGORICAL
        self.needed = self.features
        self.settings: Attrs = case.attrs | {"dtype": case.dtype.name, "index_dtype": case.index_dtype.name}
        self.reproduced = False
        self.last_call = examiner.calls + examiner.contract.pace.triage_calls

    def trigger(self) -> Condition:
        proven: set[str] = set()
        # Incidental features first, while the others hold the search on this fault; then from special to general.
        for name in sorted(in_order(self.features)[::-1], key=lambda name: name not in INCIDENTAL):
            if name not in self.needed or name in with_implied(self.space.always) or kinds_of(name) & self.needed:
                continue
            failing = self._sample(self.settings, without=name)
            if failing:
                self.needed = self.needed.intersection(*failing)
            elif failing is not None:
                proven.add(name)
            elif name in _DERIVABLE and self._has_calls_left():
                self.needed -= {name}
        if not self.reproduced and not self._sample(self.settings):
            proven.clear()  # the generator cannot find this fault again, so its misses prove nothing
        self.needed -= INCIDENTAL - proven
        terms = [term for category in self.space.categories if (term := self._failing_values(category))]
        return _condition(self.needed - with_implied(self.space.always), terms)

    def _has_calls_left(self) -> bool:
        return self.examiner.calls < self.last_call

    def _failing_values(self, category: str) -> Features | None:
        """The values of an attribute or dtype that fail, unless all that can be tried do."""
        values, own = self.space.categories[category], self.settings[category]
        others = [value for value in values if value != own]
        outcomes: dict[Any, list[Features] | None] = {}
        if own == values[0] and category in _CONTRASTS:
            outcomes = {value: self._with(category, value) for value in others if value in _CONTRASTS[category]}
            if [] not in outcomes.values():
                return None
        outcomes |= {value: self._with(category, value) for value in others if value not in outcomes}
        failing = [own, *(value for value, outcome in outcomes.items() if outcome)]
        # A zero factor implies reduce=mul, but a reader looks for the reduction first.
        worth_saying = category == "reduce" and len(failing) < len(values)
        unexplored = not self._has_calls_left() and own != values[0]
        if [] in outcomes.values() or worth_saying or unexplored:
            return frozenset(f"{category}={value}" for value in failing)
        return None

    def _with(self, category: str, value: Any) -> list[Features] | None:
        return self._sample(self.settings | {category: value}, keep=category, batches=_BATCHES // 2)

    def _sample(
        self, settings: Attrs, without: str | None = None, keep: str | None = None, batches: int = _BATCHES
    ) -> list[Features] | None:
        """Run cases that have all that is needed but `without`: the features of those that fail, or None if none ran."""
        forbidden = with_kinds([without] if without else [])
        required = self.needed - INCIDENTAL - forbidden
        allowed = self.features | INCIDENTAL | with_kinds(required & FAMILIES)
        if without in INCIDENTAL:
            allowed |= _AMBIENT
        elif without in STRUCTURAL:
            allowed |= _LOW_STRUCTURE
        unwanted = frozenset(VOCABULARY) - CATEGORICAL - allowed | forbidden
        dice = Dice(without, keep, settings.get(keep or ""))
        if not reduces(DTYPES[settings["dtype"]], self._variant(settings, keep, without).get("reduce", "assign")):
            return None
        ran = 0
        for draw in range(_DRAWS):
            if ran == batches or not self._has_calls_left() or (not ran and draw == _DRAWS // 2 and keep):
                break
            extras = [name for name in in_order(self.needed & INCIDENTAL) if dice.chance(0.5)]
            on = settle(required.union(extras), unwanted | self.space.never, dice)
            variant = self._variant(settings, keep, without)
            recipe = Recipe(variant, settings["dtype"], settings["index_dtype"], on, unwanted, 2 + draw % 3)
            batch = self._draw(recipe, dice, same_shapes=draw % 3 == (0 if keep else 2))
            if batch is None or not self.space.admits(batch):
                continue
            measured = self.examiner.measure(batch)
            rows = [row for row, has in enumerate(measured) if required <= has and unwanted.isdisjoint(has)]
            failing = self.run(batch.select(rows), [measured[row] for row in rows]) if rows else None
            if failing:
                self.reproduced = True
                return failing
            ran += failing is not None
        return [] if ran else None

    def _variant(self, settings: Attrs, keep: str | None, without: str | None) -> Attrs:
        """The API's variant that is nearest to `settings`, and agrees with it on `keep`."""
        flat = "flat" in self.needed and without != "flat"

        def distance(variant: Attrs) -> tuple[bool, bool, int, int]:
            differing = [name for name in variant if name in CHOICES and variant[name] != settings[name]]
            pinned = sum(value != ANY for value in variant.values())
            return keep in differing, (variant.get("axis", 0) is None) != flat, len(differing), pinned

        return min(self.space.variants, key=distance)

    def _draw(self, recipe: Recipe, dice: Dice, same_shapes: bool) -> Batch | None:
        cases = 1 if f"size>={LARGE}" in recipe.on else _CASES
        if not same_shapes:
            return draw_batch(self.space, recipe, cases, dice)
        # The fault may need something of these shapes that the vocabulary has no word for.
        shapes = Shapes(self.case.attrs, *map(self.case.shapes.get, ("data", "indices", "updates")))  # type: ignore[arg-type]
        attrs = shapes.attrs | {name: value for name, value in recipe.variant.items() if name in CHOICES}
        return fill(self.space, replace(shapes, attrs=attrs), recipe, cases, dice)
