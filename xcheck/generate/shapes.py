"""Drawing shapes from a formula."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import ceil, prod

from xcheck.generate.recipe import Recipe
from xcheck.generate.sizes import NamedShapes, Sizes, edge_length
from xcheck.generate.space import ANY, Space
from xcheck.spec.dtypes import Shape
from xcheck.spec.geometry import TUPLE_AXIS, Axis, Skeleton
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng, T
from xcheck.spec.vocabulary import CONTENTION, LARGE, LONG_AXIS, MAX_GENERATED_RANK, SIZES, Features

STRUCTURAL = frozenset(
    ["rank=1", "index_rank>=2", "index_rank>=3", "scalar_index", "scalar_output", "leading_axes", "trailing_axes"]
    + ["batch_dims", "deep_tuple", "empty_tuple", *(f"rank>={rank}" for rank in range(2, MAX_GENERATED_RANK + 1))]
)
ENDS = ("first_index", "last_index")
VECTOR_LENGTHS = (9, 12, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65)
_MOST_ELEMENTS = 2**17
_RACE_WIDTH = 8
_RACE_ELEMENTS = SIZES[-1] * _RACE_WIDTH  # past where thread pools begin to split the indices
RACE_SHAPES = ((2, _RACE_WIDTH), (SIZES[-1],), (SIZES[-1], _RACE_WIDTH))
_MOST_NAMED_ELEMENTS = 2**20


@dataclass(frozen=True)
class Signature:
    """All of a shape but its lengths: what a backend that compiles for symbolic shapes must compile again for."""

    attrs: Attrs
    skeleton: Skeleton
    rank: int


@dataclass(frozen=True)
class Shapes:
    attrs: Attrs
    data: Shape
    indices: Shape
    updates: Shape | None

    @property
    def of_operands(self) -> list[Shape]:
        return [shape for shape in (self.data, self.indices, self.updates) if shape is not None]


def draw_signature(space: Space, recipe: Recipe, rng: Rng) -> Signature | None:
    attrs = dict(recipe.variant)
    flat = attrs.get("axis", 0) is None
    on, off = recipe.on & STRUCTURAL, recipe.off & STRUCTURAL
    pins = attrs.get("axis", ANY), attrs.get("batch_dims", ANY), attrs.get("index_axis")
    skeletons, weights = _candidates(space, pins, on, off, recipe.deep)
    if not skeletons:
        return None
    (skeleton,) = rng.choices(skeletons, cum_weights=weights)
    rank = len(skeleton.data)
    if flat:
        ranks = [rank for rank in space.ranks if _rank_suits(rank, on, off)] or list(space.ranks)
        rank = rng.choice(ranks if recipe.deep else ranks[:3])
    if attrs.get("axis") == ANY:
        attrs["axis"] = skeleton.axis - rank * ("negative_axis" in recipe.on)
    if attrs.get("batch_dims") == ANY:
        attrs["batch_dims"] = skeleton.batch_dims
    return Signature(attrs, skeleton, rank)


def _rank_suits(rank: int, on: Features, off: Features) -> bool:
    return ("rank=1" if rank == 1 else f"rank>={rank}") not in off and f"rank>={rank + 1}" not in on


@lru_cache(maxsize=512)
def _candidates(
    space: Space, pins: tuple[object, ...], on: Features, off: Features, deep: bool
) -> tuple[list[Skeleton], list[float]]:
    """The skeletons that best suit a recipe, with cumulative weights that make each rank about equally rare."""
    choices = space.skeletons(dict(zip(("axis", "batch_dims", "index_axis"), pins, strict=True)))
    # Tuples of length 0 leave no room for any feature of the indices, so they never come by chance.
    choices = [one for one in choices if ("empty_tuple" in one[1]) == ("empty_tuple" in on)]
    if pins[0] is None:
        off -= {"rank=1"}
    misses = [len(on - features) + 2 * len(off & features) for _, features in choices]
    fewest = min(misses, default=0)
    best = [skeleton for (skeleton, _), missed in zip(choices, misses, strict=True) if missed == fewest]
    best.sort(key=lambda one: (len(one.data), abs(len(one.picks) - 1)))  # Hypothesis shrinks towards the first
    ranks = [len(skeleton.data) for skeleton in best]
    weights = [
        (0.85 if deep else 0.35) ** max(rank - 2 - (not deep), 0)
        * 0.5 ** (abs(len(skeleton.picks) - 1) + skeleton.batch_dims + (not skeleton.picks))
        / ranks.count(rank)
        for skeleton, rank in zip(best, ranks, strict=True)
    ]
    return best, list(accumulate(weights))


def draw_shapes(space: Space, signature: Signature, recipe: Recipe, rng: Rng) -> Shapes:
    skeleton, on = signature.skeleton, recipe.on
    lengths = _draw_lengths(signature, recipe, rng)
    if space.named.shapes:
        _suit_names(space.named, skeleton, lengths, rng)
    data = {axis: lengths[axis] for axis in skeleton.data}
    indices = {axis: lengths.get(axis, len(skeleton.lookups)) for axis in skeleton.indices}
    _loosen_index_fit(signature, data, indices, on, rng, space.op.scatters)
    updates = None
    if space.op.scatters:
        moved = tuple(lengths[axis] for axis in skeleton.moved)
        updates = loosen_updates_fit(moved, signature.attrs["updates_fit"], on, rng)
    data_shape = tuple(data.values())
    if signature.rank != len(data_shape):
        data_shape = _factorise(data_shape[0], signature.rank, rng)
    return Shapes(signature.attrs, data_shape, tuple(indices.values()), updates)


def _draw_lengths(signature: Signature, recipe: Recipe, rng: Rng) -> dict[Axis, int]:
    skeleton, on, off = signature.skeleton, recipe.on, recipe.off
    axes = [*skeleton.data, *skeleton.picks]
    shortest = 2 if "length_one" in off else 1
    span = recipe.max_length + 1 - shortest
    # The square root favours the longer lengths, which tell more.
    lengths = {axis: shortest + int(span * rng.random() ** 0.6) for axis in axes}
    for axis in () if off.isdisjoint(ENDS) else skeleton.lookups:  # leave room between the ends
        lengths[axis] = max(lengths[axis], rng.randint(3, 4))
    for _ in range(signature.rank - len(skeleton.data)):  # flattened data needs a factor for each of its axes
        lengths[skeleton.lookups[0]] *= rng.choice((shortest, 2, 2, 3))
    if "length_one" in on:
        lengths[rng.choice(axes)] = 1
    threshold = max((size for size in SIZES if f"size>={size}" in on), default=0)
    if "two_long_axes" in on and "contention" not in on:
        _stretch_two(skeleton, lengths, draw_block(recipe, rng), rng)
    elif threshold >= LARGE or "contention" in on:
        _stretch_large(skeleton, lengths, max(threshold, CONTENTION), recipe, rng)
    else:
        stretched = list(skeleton.data[-1:]) if recipe.row_length else [rng.choice(axes)] if threshold else []
        for axis in stretched:
            lengths[axis] = recipe.row_length + rng.randrange(3) if recipe.row_length else rng.choice(VECTOR_LENGTHS)
        _trim(skeleton, lengths, (SIZES[0] if "size>=9" in off else LARGE) - 1, stretched, rng)
    if skeleton.picks:
        _suit_picks(skeleton, lengths, recipe, rng)
    if "empty" in on and skeleton.lookups:
        if "empty_axis" in on:
            lengths[rng.choice(skeleton.lookups)] = 0
        wanted = skeleton.data if "empty_data" in on else skeleton.indices if "empty_indices" in on else skeleton.moved
        if wanted and 0 not in lengths.values():
            spared = (TUPLE_AXIS, *(skeleton.lookups if "empty_axis" in off else ()))
            lengths[rng.choice([axis for axis in wanted if axis not in spared] or axes)] = 0
        if skeleton.picks and "outside_index" not in on and not all(lengths[axis] for axis in skeleton.lookups):
            lengths[rng.choice(skeleton.picks)] = 0
    return lengths


def draw_block(recipe: Recipe, rng: Rng) -> tuple[int, int]:
    """The lengths of two long axes, which together have the size that the recipe asks for."""
    if recipe.block:
        return recipe.block
    least = max(size for size in SIZES if f"size>={size}" in recipe.on)
    most = min([2 * least + 2**11, *(size - 1 for size in SIZES if f"size>={size}" in recipe.off)])
    first = edge_length(LONG_AXIS, max(LONG_AXIS, least / LONG_AXIS), rng)
    return first, edge_length(max(LONG_AXIS, ceil(least / first)), most / first, rng)


def _stretch_two(skeleton: Skeleton, lengths: dict[Axis, int], block: tuple[int, int], rng: Rng) -> None:
    """Many indices, and long rows if the data has an axis beside the indexed ones."""
    rows = [axis for axis in skeleton.data if axis not in skeleton.lookups][-1:]
    long_axes = [*skeleton.picks[-1:], *rows, *skeleton.picks[:-1], *skeleton.lookups][:2]
    lengths.update(zip(long_axes, block, strict=False))
    for axis in skeleton.lookups[:1] if rng.chance(0.7) else ():  # or most writes would be overwritten
        lengths[axis] = max(lengths[axis], block[0] + rng.randrange(3))
        long_axes.append(axis)
    _trim(skeleton, lengths, prod(block), long_axes, rng)


def _suit_names(named: NamedShapes, skeleton: Skeleton, lengths: dict[Axis, int], rng: Rng) -> None:
    """Change the lengths to the nearest that a user's shapes allow."""
    axes = {"data": skeleton.data, "indices": skeleton.indices, "updates": skeleton.moved}
    written = {axis: one for name, shape in named.shapes.items() for axis, one in zip(axes[name], shape, strict=False)}
    written.pop(TUPLE_AXIS, None)
    sizes: Sizes = {}
    for axis, length in written.items():
        for name in sorted(set(length.names) - sizes.keys(), key=lambda name: (name not in named.listed, name)):
            unit = length.of(dict.fromkeys(length.names, 1) | sizes)
            wanted = lengths[axis] if lengths[axis] < SIZES[0] else ceil(lengths[axis] / max(unit, 1))
            sizes[name] = named.allowed(name, wanted, rng)
    while True:
        lengths.update({axis: length.of(sizes) for axis, length in written.items()})
        largest = max((skeleton.data, skeleton.moved), key=lambda own: prod(map(lengths.__getitem__, own)))
        free = [axis for axis in largest if axis not in written and lengths[axis] > 1]
        names = [name for axis in largest if axis in written for name in written[axis].names]
        names = [name for name in names if name not in named.listed and sizes[name] > 1]
        if prod(map(lengths.__getitem__, largest)) <= _MOST_NAMED_ELEMENTS or not (free or names):
            return
        lengths.update({axis: (lengths[axis] + 1) // 2 for axis in free})
        sizes.update({name: (sizes[name] + 1) // 2 for name in names})


def _stretch_large(skeleton: Skeleton, lengths: dict[Axis, int], threshold: int, recipe: Recipe, rng: Rng) -> None:
    def long() -> int:
        return threshold + rng.choice((0, 1, 1, 3, rng.randrange(threshold // 4), rng.randrange(threshold)))

    lookup = rng.choice(skeleton.lookups or skeleton.data)
    pick = [rng.choice(skeleton.picks)] if skeleton.picks else []
    stretched = rng.choice(([lookup], [lookup, *pick], [lookup, *pick], pick, [rng.choice(list(lengths))]))
    if "contention" in recipe.on:
        stretched = pick
        if pick and recipe.crowd:
            lengths.update(dict.fromkeys(skeleton.picks, 1) | {pick[0]: recipe.crowd})
            return
        if pick and threshold == SIZES[-1]:
            row = [axis for axis in skeleton.data[-1:] if axis not in skeleton.lookups]
            lengths.update(dict.fromkeys(row, _RACE_WIDTH) | {pick[0]: threshold})
            _trim(skeleton, lengths, _RACE_ELEMENTS, pick + row, rng)
            return
    elif "index_dtype_limit" in recipe.on:
        stretched = [lookup]
    elif not skeleton.lookups:  # every axis is then moved, so two long ones would multiply
        stretched = stretched[-1:]
    for axis in stretched or [lookup]:
        lengths[axis] = long()
    if stretched != pick and rng.chance(0.2):
        # The count of elements can pass a threshold although no single length does.
        lengths[stretched[0]] //= 2
        other = rng.choice(list(lengths))
        lengths[other] = max(lengths[other], 3)
    _trim(skeleton, lengths, min(threshold * 16, _MOST_ELEMENTS), stretched or [lookup], rng)


def _trim(skeleton: Skeleton, lengths: dict[Axis, int], most: int, keep: list[Axis], rng: Rng) -> None:
    """Shorten the other axes until no operand has more than `most` elements."""
    index_axes, depth = skeleton.shared + skeleton.picks, len(skeleton.lookups) or 1
    for axes, limit in ((skeleton.data, most), (skeleton.moved, most), (index_axes, most // depth)):
        while prod(map(lengths.__getitem__, axes)) > limit:
            open_axes = [axis for axis in axes if lengths[axis] > 1 and axis not in keep]
            if not open_axes:
                break
            lengths[max(rng.choice(open_axes), rng.choice(open_axes), key=lengths.__getitem__)] -= 1


def _suit_picks(skeleton: Skeleton, lengths: dict[Axis, int], recipe: Recipe, rng: Rng) -> None:
    """Make the number of indices suit the length of the axis that they address."""
    on, off = recipe.on, recipe.off
    slots = prod(lengths[axis] for axis in skeleton.lookups)
    last = skeleton.picks[-1]

    def picks() -> int:
        return prod(lengths[axis] for axis in skeleton.picks)

    if "one_index" in on:
        lengths.update(dict.fromkeys(skeleton.picks, 1))
    if "one_index" in on or "contention" in on:
        return
    if "permutation_index" in on:
        lengths.update(dict.fromkeys(skeleton.picks, 1) | {last: slots})
    elif ("index_longer" in on or "index_shorter" in off) and picks() <= slots < LARGE:
        lengths[last] = slots * lengths[last] // picks() + rng.randint(1, 2)
    elif "duplicate_index" in off or "index_longer" in off:
        for axis in skeleton.picks:
            lengths[axis] = max(1, min(lengths[axis], slots * lengths[axis] // picks()))
    if picks() == 1 and (
        "one_index" in off or not on.isdisjoint(("duplicate_index", "sorted_index", "unsorted_index"))
    ):
        lengths[last] = 2


def _corner_axes(lengths: dict[T, int], rng: Rng) -> list[T]:
    """Often only axes of length 1: there a corner is easily taken for a broadcast, and no error shows it."""
    ones = [axis for axis, length in lengths.items() if length == 1]
    return rng.subset(ones if ones and rng.chance(0.6) else list(lengths))


def _loosen_index_fit(
    signature: Signature, data: dict[Axis, int], indices: dict[Axis, int], on: Features, rng: Rng, scatters: bool
) -> None:
    fit, shared = signature.attrs.get("index_fit"), list(signature.skeleton.shared)
    if fit == "corner" and "index_corner" in on:
        for axis in _corner_axes({axis: indices[axis] for axis in shared}, rng):
            data[axis] += rng.randint(1, 2)
    if fit == "broadcast" and "index_broadcast" in on:
        indices.update(dict.fromkeys(rng.subset([axis for axis in shared if data[axis] != 1]), 1))
    if fit == "broadcast" and "data_broadcast" in on and not scatters:
        data.update(dict.fromkeys(rng.subset([axis for axis in shared if indices[axis] != 1]), 1))


def loosen_updates_fit(moved: Shape, fit: str, on: Features, rng: Rng) -> Shape:
    shape = list(moved)
    if fit == "corner" and "updates_corner" in on:
        for position in _corner_axes(dict(enumerate(shape)), rng):
            shape[position] += rng.randint(1, 2)
    if fit == "broadcast" and "scalar_updates" in on:
        return ()
    if fit == "broadcast" and "updates_broadcast" in on:
        if "updates_lower_rank" in on and len(shape) > 1:
            shape = shape[rng.randrange(1, len(shape)) :]
            if rng.chance(0.7):
                return tuple(shape)
        for position in rng.subset(range(len(shape))):
            shape[position] = 1
    return tuple(shape)


def _factorise(size: int, rank: int, rng: Rng) -> Shape:
    shape = [1] * rank
    for prime in (2, 3, 5):
        while size and size % prime == 0:
            shape[min(rng.randrange(rank), rng.randrange(rank), key=shape.__getitem__)] *= prime
            size //= prime
    shape[rng.randrange(rank)] *= size
    return tuple(shape)
