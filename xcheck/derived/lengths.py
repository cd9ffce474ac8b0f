"""The parts from which every derived op draws a layout: lengths, indices and masks."""

from functools import lru_cache
from math import prod

import numpy as np

from xcheck.generate.features import rank_feature
from xcheck.generate.indices import draw_indices
from xcheck.generate.recipe import Recipe
from xcheck.generate.shapes import VECTOR_LENGTHS, draw_block
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.geometry import Geometry, bind
from xcheck.spec.ops import load_op
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import LARGE, SIZES, with_implied

MOST_ELEMENTS = 2**18  # of a result
_RANK_DECAY = 0.45  # how much rarer each rank above 2 is than the one below


def draw_rank(recipe: Recipe, ranks: tuple[int, ...], rng: Rng) -> int | None:
    """Of those that best suit the recipe."""
    wanted = {name for name in recipe.on if name.startswith("rank")}

    def misses(rank: int) -> int:
        features = with_implied(rank_feature(rank))
        return len(wanted - features) + len(features & recipe.off)

    fewest = min(map(misses, ranks), default=0)
    best = [rank for rank in ranks if misses(rank) == fewest]
    return rng.choices(best, [_RANK_DECAY ** max(rank - 2, 0) for rank in best])[0] if best else None


def draw_length(recipe: Recipe, rng: Rng) -> int:
    shortest = 2 if "length_one" in recipe.off else 1
    # The power favours the longer lengths, which tell more.
    return shortest + int((recipe.max_length + 1 - shortest) * rng.random() ** 0.6)


def draw_lengths(count: int, recipe: Recipe, rng: Rng) -> list[int]:
    """For the axes of one operand, which is as large as the recipe asks. None of them is 0."""
    lengths = [draw_length(recipe, rng) for _ in range(count)]
    if "length_one" in recipe.on:
        lengths[rng.randrange(count)] = 1
    if "two_long_axes" in recipe.on and count > 1:
        return [min(2, length) for length in lengths[:-2]] + list(draw_block(recipe, rng))
    threshold = max((size for size in SIZES if f"size>={size}" in recipe.on), default=0)
    most, stretched = (SIZES[0] if "size>=9" in recipe.off else LARGE) - 1, None
    if recipe.row_length:
        stretched, lengths[-1] = count - 1, recipe.row_length + rng.randrange(3)
    elif threshold:
        stretched = rng.randrange(count)
        longer = threshold + rng.choice((0, 1, 3, rng.randrange(threshold)))
        lengths[stretched] = longer if threshold >= LARGE else rng.choice(VECTOR_LENGTHS)
        most = most if threshold < LARGE else min(16 * longer, MOST_ELEMENTS)
    while prod(lengths) > most and (
        others := [axis for axis in range(count) if axis != stretched and lengths[axis] > 1]
    ):
        lengths[max(others, key=lengths.__getitem__)] -= 1
    return lengths


def draw_data_shape(rank: int, recipe: Recipe, rng: Rng) -> Shape:
    lengths = draw_lengths(rank, recipe, rng)
    if "empty_data" in recipe.on:
        lengths[rng.randrange(rank)] = 0
    return tuple(lengths)


def draw_index_shape(recipe: Recipe, bound: int, rng: Rng) -> Shape:
    """For indices into an axis of length `bound`."""
    on = recipe.on
    if "empty_indices" in on or not bound:
        last = 0
    elif "two_long_axes" in on:
        return (bound,)
    elif bound >= LARGE and rng.chance(0.5):
        last = rng.randint(bound // 2, bound)
    else:
        last = max(draw_length(recipe, rng), 1 + ("duplicate_index" in on))
    shape = (draw_length(recipe, rng), last) if "index_rank>=2" in on else (last,)
    if "duplicate_index" in recipe.off and prod(shape) > bound:
        return (*[1] * (len(shape) - 1), min(last, bound))
    return shape


def indices_into(bound: int, shape: Shape, cases: int, recipe: Recipe, rng: Rng) -> Array:
    return draw_indices(_of_a_take(bound, shape), shape, cases, recipe, rng)


@lru_cache(maxsize=1024)
def _of_a_take(bound: int, shape: Shape) -> Geometry:
    return bind(load_op("take"), {}, (bound,), shape, None)


def draw_count(size: int, recipe: Recipe, rng: Rng) -> int:
    """How many elements of a mask are true."""
    if "all_false_mask" in recipe.on or not size:
        return 0
    if "all_true_mask" in recipe.on:
        return size
    return rng.randint(1, max(1, size - ("all_true_mask" in recipe.off or rng.chance(0.8))))


def draw_masks(shape: Shape, count: int, cases: int, rng: Rng) -> Array:
    """Each has `count` true elements, so that the results of a batch have one shape."""
    order = rng.arrays.random((cases, prod(shape))).argsort(axis=-1)
    return np.reshape(order < count, (cases, *shape))
