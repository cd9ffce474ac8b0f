"""Drawing a key, and the shape of the data that it indexes. First come the kinds of its items, then their values."""

from dataclasses import dataclass
from math import prod
from typing import Any

from xcheck.derived.keys import ADVANCED, EVERYTHING, INTEGERS, KINDS, pattern_features, slice_features
from xcheck.derived.lengths import draw_count, draw_index_shape, draw_lengths, draw_masks, indices_into
from xcheck.generate.recipe import Recipe
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.key import free_name
from xcheck.spec.program import Key
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import MAX_GENERATED_RANK, with_implied

_TRIES = 12  # for a pattern, and for a slice
_LONGEST_LIST = 16
_KEEPING = ("full_slice", "slice_item")
# A feature needs an item of one of these kinds.
_CARRIERS = {
    **dict.fromkeys(("duplicate_index", "index_rank>=2", "empty_indices", "indices_view"), ("array_item",)),
    **dict.fromkeys(("mask_rank>=2", "all_false_mask", "all_true_mask", "mask_view"), ("mask_item",)),
    **dict.fromkeys(("advanced_key", "leading_axes", "trailing_axes"), ADVANCED),
    **dict.fromkeys(("negative_index", "outside_index"), (*INTEGERS, "array_item")),
    "order_matters": (*INTEGERS, "ellipsis"),
    "arrays_apart": (*_KEEPING, "new_axis"),
}
_OF_PATTERNS = with_implied(
    [
        *KINDS,
        "single_item",
        "several_items",
        "basic_key",
        "scalar_output",
        "arrays_apart",
        "order_matters",
        "parting_ellipsis",
        "leading_axes",
        "trailing_axes",
    ]
    + ["rank=1", f"rank>={MAX_GENERATED_RANK}"]
)
_OF_SLICES = frozenset(["slice_step", "negative_step", "negative_bound", "clipped_bound", "empty_slice"])


@dataclass(frozen=True)
class DrawnKey:
    key: Key
    stacks: dict[str, Array]  # of the operands that it names
    shape: Shape  # of the data


def draw_key(recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> DrawnKey | None:
    pattern = _draw_pattern(recipe, ranks, rng)
    if pattern is None:
        return None
    kinds, widths, rank = pattern
    axes = [range(sum(widths[:at]), sum(widths[: at + 1])) for at in range(len(kinds))]
    lengths = draw_lengths(rank, recipe, rng)
    with_integer = [own[0] for kind, own in zip(kinds, axes, strict=True) if kind in INTEGERS]
    if "empty_data" in recipe.on and (others := [axis for axis in range(rank) if axis not in with_integer]):
        lengths[rng.choice(others)] = 0
    spans = [(kind, tuple(lengths[axis] for axis in own)) for kind, own in zip(kinds, axes, strict=True)]
    items = _Items(spans, recipe, cases, rng)
    return DrawnKey(tuple(items.draw(*span) for span in spans), items.stacks, tuple(lengths))


def _draw_pattern(
    recipe: Recipe, ranks: tuple[int, ...], rng: Rng
) -> tuple[tuple[str, ...], tuple[int, ...], int] | None:
    """The kinds, the number of axes that each takes, and the data's rank: of a few tries, the one that suits best."""
    wanted, avoided = recipe.on & _OF_PATTERNS, recipe.off & _OF_PATTERNS
    allowed = [kind for kind in KINDS if kind not in avoided]
    best, fewest = None, len(_OF_PATTERNS)
    for _ in range(_TRIES):
        kinds = _needed_kinds(recipe, allowed, rng)
        for kind in rng.choices(allowed, k=rng.choice((0, 1, 1, 2))) if allowed else ():
            kinds += [kind] * (kind != "ellipsis" or kind not in kinds)
        rng.shuffle(kinds)
        spare = 0 if "parting_ellipsis" in wanted else rng.choice((0, 0, 1, 1, 2))
        mask_rank = rng.choice((2, 2, 2, 3)) if "mask_rank>=2" in recipe.on else 1
        widths = tuple({"new_axis": 0, "ellipsis": spare, "mask_item": mask_rank}.get(kind, 1) for kind in kinds)
        rank = sum(widths) + spare * ("ellipsis" not in kinds)
        if rank not in ranks:
            continue
        features = pattern_features(tuple(kinds), widths, rank)
        if avoided.isdisjoint(features) and (misses := len(wanted - features)) < fewest:
            best, fewest = (tuple(kinds), widths, rank), misses
        if not fewest:
            break
    return best


def _needed_kinds(recipe: Recipe, allowed: list[str], rng: Rng) -> list[str]:
    kinds = [kind for kind in KINDS if kind in recipe.on]

    def add_one_of(choices: tuple[str, ...]) -> None:
        kinds.extend([rng.choice(open_kinds)] if (open_kinds := [one for one in choices if one in allowed]) else [])

    for feature, carriers in _CARRIERS.items():
        if feature in recipe.on and not any(kind in carriers for kind in kinds):
            add_one_of(carriers)
    if "several_arrays" in recipe.on and sum(kind in ADVANCED for kind in kinds) < 2:
        add_one_of(ADVANCED)
    if not recipe.on.isdisjoint(("leading_axes", "order_matters")) and not any(kind in _KEEPING for kind in kinds):
        add_one_of(_KEEPING)
    return kinds


class _Items:
    """Draws the items of one key. Its arrays and masks pick equally many elements, or broadcast."""

    def __init__(self, spans: list[tuple[str, Shape]], recipe: Recipe, cases: int, rng: Rng) -> None:
        self.recipe, self.cases, self.rng = recipe, cases, rng
        self.stacks: dict[str, Array] = {}
        self.advanced = self.slices = 0  # how many have been drawn
        bounds = [lengths[0] for kind, lengths in spans if kind == "array_item"]
        mask_sizes = [prod(lengths) for kind, lengths in spans if kind == "mask_item"]
        self.picks = draw_index_shape(recipe, min(bounds), rng) if bounds else (0,)
        if mask_sizes and 0 not in bounds:
            self.picks = (*self.picks[:-1], draw_count(min(mask_sizes), recipe, rng))
        if "nothing_moved" in recipe.on and recipe.on.isdisjoint(("empty_data", "empty_slice")):
            self.picks = (*self.picks[:-1], 0)

    def draw(self, kind: str, lengths: Shape) -> Any:
        if kind in ("full_slice", "new_axis", "ellipsis"):
            return {"full_slice": EVERYTHING, "new_axis": None, "ellipsis": ...}[kind]
        if kind == "slice_item":
            return self._slice(lengths[0])
        if kind == "integer_item":
            return int(indices_into(lengths[0], (), 1, self.recipe, self.rng)[0])
        if kind == "scalar_index":
            return self._named(indices_into(lengths[0], (), self.cases, self.recipe, self.rng))
        picks = self._own_picks(kind, prod(lengths))
        if kind == "mask_item":
            stack = draw_masks(lengths, picks[-1], self.cases, self.rng)
        else:
            stack = indices_into(lengths[0], picks, self.cases, self.recipe, self.rng)
        self.advanced += 1
        # An empty list says neither its dtype nor its shape.
        can_be_listed = stack[0].size <= _LONGEST_LIST and (stack.size or (kind, stack.ndim) == ("array_item", 2))
        if "list_item" in self.recipe.on and can_be_listed and (self.advanced == 1 or self.rng.chance(0.5)):
            return stack[0].tolist()
        return self._named(stack)

    def _own_picks(self, kind: str, slots: int) -> Shape:
        if "arrays_broadcast" not in self.recipe.on or not self.advanced or not slots:
            return self.picks
        if kind == "mask_item" or len(self.picks) == 1:
            return (1,)
        return self.rng.choice([self.picks[1:], (self.picks[0], 1), (1,)])

    def _named(self, stack: Array) -> str:
        name = free_name(self.stacks, stack.dtype == bool)
        self.stacks[name] = stack
        return name

    def _slice(self, length: int) -> slice:
        """The first slice of a key has all that the recipe asks of slices, and a later one has some of it."""
        wanted = {name for name in sorted(self.recipe.on & _OF_SLICES) if not self.slices or self.rng.chance(0.5)}
        self.slices += 1
        for _ in range(_TRIES):
            part = _draw_slice(length, wanted, self.rng)
            if part != EVERYTHING and set(slice_features(part, length)) == wanted:
                return part
        return part if part != EVERYTHING else slice(0, None)


def _draw_slice(length: int, wanted: set[str], rng: Rng) -> slice:
    def bound() -> int | None:
        if rng.chance(0.35):
            return None
        if "clipped_bound" in wanted and rng.chance(0.6):
            return rng.choice((1, -1)) * (length + rng.choice((1, 1, 2, 100)))
        return rng.randint(0, length) - length * ("negative_bound" in wanted and rng.chance(0.6))

    step = (rng.choice((2, 2, 3)) if "slice_step" in wanted else 1) * (-1 if "negative_step" in wanted else 1)
    return slice(bound(), bound(), None if step == 1 else step)
