"""How the items of a key line up with the axes of the data, and what the key selects. NumPy is the definition."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from xcheck.generate.features import rank_feature
from xcheck.oracle.flow import as_int64
from xcheck.spec.checks import InvalidShapes, check_moved
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.key import array_of
from xcheck.spec.program import Key
from xcheck.spec.vocabulary import Features, with_implied

# The kinds of item, each named like the feature that it gives a key.
INTEGERS = ("integer_item", "scalar_index")
ADVANCED = ("array_item", "mask_item")
KINDS = (*INTEGERS, *ADVANCED, "full_slice", "slice_item", "new_axis", "ellipsis")
EVERYTHING = slice(None)


class Item(NamedTuple):
    kind: str
    written: Any  # as it is in the key
    stack: Array | None  # the integers or the mask in each case


class Placed(NamedTuple):
    item: Item
    axes: range  # of the data


def items_of(key: Key, stacks: Mapping[str, Array]) -> list[Item]:
    """`stacks` are the operands of a batch."""
    cases = len(stacks["data"])

    def item(written: Any) -> Item:
        if written is None or written is ...:
            return Item("new_axis" if written is None else "ellipsis", written, None)
        if isinstance(written, slice):
            return Item("full_slice" if written == EVERYTHING else "slice_item", written, None)
        if isinstance(written, int):
            return Item("integer_item", written, np.array([written] * cases))
        stack = stacks[written] if isinstance(written, str) else array_of(written)[None].repeat(cases, axis=0)
        kind = "mask_item" if stack.dtype == bool else "array_item" if stack.ndim > 1 else "scalar_index"
        return Item(kind, written, stack)

    return list(map(item, key))


def placed(items: Sequence[Item], rank: int) -> list[Placed]:
    """Raises InvalidShapes if the items do not fit this many axes."""
    if sum(item.kind == "ellipsis" for item in items) > 1:
        raise InvalidShapes("invalid_key", "a key can have only one ...")
    widths = list(map(_width, items))
    if sum(widths) > rank:
        raise InvalidShapes("invalid_tuple", f"the key indexes {sum(widths)} axes, but the data has {rank}")
    widths = [rank - sum(widths) if item.kind == "ellipsis" else own for item, own in zip(items, widths, strict=True)]
    return [
        Placed(item, range(end - own, end)) for item, own, end in zip(items, widths, accumulate(widths), strict=True)
    ]


def _width(item: Item) -> int:
    if item.kind == "mask_item" and item.stack is not None:
        return item.stack.ndim - 1
    return int(item.kind not in ("new_axis", "ellipsis"))


def pick_shape(item: Item) -> Shape:
    """The shape with which an array or a mask takes part in broadcasting."""
    assert item.stack is not None
    return (int(item.stack[0].sum()),) if item.kind == "mask_item" else item.stack.shape[1:]


def addresses(items: Sequence[Item], stacks: Mapping[str, Array], order: str) -> Array:
    """For each element that the key selects, its position in the stack of data. Raises InvalidShapes."""
    data = stacks["data"]
    shape, places = data.shape[1:], placed(items, data.ndim - 1)
    columns = [_within_bounds(item, shape[axes.start : axes.stop], len(data)) for item, axes in places]
    _check_picks(places, shape, stacks)
    positions = np.arange(data.size).reshape(data.shape)
    rows = []
    for row in range(len(data)):
        key = tuple(column[row] for column in columns)
        rows.append(positions[row][key] if order == "numpy" else _integers_first(positions[row], key, places))
    return np.array(rows, np.int64)


def _within_bounds(item: Item, lengths: Shape, cases: int) -> Sequence[Any] | Array:
    """The item in each case."""
    if item.stack is None:
        if isinstance(item.written, slice) and item.written.step == 0:
            raise InvalidShapes("invalid_key", "the step of a slice cannot be 0")
        return [item.written] * cases
    if item.kind == "mask_item":
        if item.stack.shape[1:] != lengths:
            raise InvalidShapes("mask_mismatch", f"a mask of shape {item.stack.shape[1:]} meets axes of {lengths}")
        return item.stack
    if item.stack.size and not lengths[0]:
        raise InvalidShapes("invalid_key", "an axis of length 0 has no element to index")
    return as_int64(item.stack) % max(lengths[0], 1)


def _check_picks(places: list[Placed], shape: Shape, stacks: Mapping[str, Array]) -> None:
    advanced = [place for place in places if place.item.kind in ADVANCED]
    shapes = [pick_shape(item) for item, _ in advanced]
    try:
        picks = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes[0] if shapes else ()
    except ValueError:
        raise InvalidShapes("index_mismatch", f"index arrays of shapes {shapes} do not broadcast") from None
    if prod(picks) > 1:
        kept = list(shape)
        for item, axes in reversed(places):
            if isinstance(item.written, slice):
                kept[axes.start] = len(range(shape[axes.start])[item.written])
            elif item.stack is not None:
                del kept[axes.start : axes.stop]
        check_moved((*picks, *kept), stacks)


def _integers_first(positions: Array, key: Key, places: list[Placed]) -> Array:
    """As if the integers were a subscript of their own, and an empty `...` were not there."""
    integers: list[Any] = []
    others: list[Any] = []
    for value, (item, axes) in zip(key, places, strict=True):
        integers += [value] if item.kind in INTEGERS else [EVERYTHING] * len(axes)
        others += [] if item.kind in INTEGERS else [EVERYTHING] * len(axes) if value is ... else [value]
    return np.asarray(positions[(*integers, ...)][tuple(others)])


def count_features(items: int) -> list[str]:
    return ["several_items" if items > 1 else "single_item"] if items else []


@lru_cache(maxsize=8192)
def pattern_features(kinds: tuple[str, ...], widths: tuple[int, ...], rank: int) -> Features:
    """The features that follow from the kinds of the items and the number of axes that each takes."""
    names = [*kinds, *rank_feature(rank)] + count_features(len(kinds))
    advanced = [at for at, kind in enumerate(kinds) if kind in ADVANCED]
    if not advanced:
        leaves_no_axis = "new_axis" not in kinds and sum(kind in INTEGERS for kind in kinds) == rank
        return with_implied([*names, "basic_key", *["scalar_output"] * leaves_no_axis])
    first, last = advanced[0], advanced[-1]
    picking = [at for at, kind in enumerate(kinds) if kind in INTEGERS + ADVANCED]
    keeping = [at for at, kind in enumerate(kinds) if at not in picking and (widths[at] or kind == "new_axis")]
    apart = any(first < at < last for at in keeping)
    apart_in_numpy = picking[-1] - picking[0] >= len(picking)
    holds = {
        "several_arrays": len(advanced) > 1,
        "arrays_apart": apart,
        "order_matters": apart_in_numpy and not apart and any(at < first for at in keeping),
        "parting_ellipsis": any(kinds[at] == "ellipsis" and not widths[at] for at in range(picking[0], picking[-1])),
        "leading_axes": any(at < first and widths[at] for at in keeping),
        "trailing_axes": any(at > last and widths[at] for at in keeping) or sum(widths) < rank,
    }
    return with_implied([*names, *filter(holds.__getitem__, holds)])


def slice_features(part: slice, length: int) -> list[str]:
    step = part.step or 1
    bounds = [bound for bound in (part.start, part.stop) if bound is not None]
    holds = {
        "slice_step": abs(step) > 1,
        "negative_step": step < 0,
        "negative_bound": any(-length <= bound < 0 for bound in bounds),
        "clipped_bound": any(not -length <= bound <= length - (step < 0) for bound in bounds),
        "empty_slice": length > 0 and not range(length)[part],
    }
    return list(filter(holds.__getitem__, holds))
