"""The ways to say which items belong to which segment. The operand that says it is named like the way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xcheck.derived.op import changed
from xcheck.generate.features import Marks, any_by_case
from xcheck.generate.recipe import Recipe
from xcheck.oracle.flow import as_int64
from xcheck.spec.case import Case
from xcheck.spec.checks import InvalidShapes, check_moved
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.rng import Rng

RATES = {"several_segments": 1.0, "long_segment": 1.0, "empty_segment": 0.4, "empty_last_segment": 0.2}
FORMS = ("several_segments long_segment", "several_segments long_segment empty_segment")


class Segments(NamedTuple):
    ids: Array  # of each item; the items lie on the last axis
    number: int  # of segments

    def lengths(self) -> Array:
        lanes = int(np.prod(self.ids.shape[:-1]))
        cells = self.ids + np.arange(lanes).reshape(*self.ids.shape[:-1], 1) * self.number
        return np.bincount(cells.ravel(), minlength=lanes * self.number).reshape(*self.ids.shape[:-1], self.number)


def segments_of(given: Array, way: str, items: int) -> Segments:
    """The last axis of `given` divides `items` items. Raises InvalidShapes if it does not."""
    given = as_int64(given)
    if way == "ids":
        if given.shape[-1] != items:
            raise InvalidShapes("index_mismatch", f"there are {given.shape[-1]} ids for {items} items")
        if (given < 0).any():
            raise InvalidShapes("invalid_boundaries", "a segment id cannot be negative")
        count = int(given.max(initial=-1)) + 1
        check_moved((count,), {way: given})
        return Segments(given, count)
    if way == "offsets" and not given.shape[-1]:
        raise InvalidShapes("invalid_boundaries", "offsets need one element more than there are segments")
    lengths = given if way == "lengths" else np.diff(given) if way == "offsets" else np.diff(given, append=items)
    if ((lengths < 0) | (lengths > items)).any() or (lengths.sum(axis=-1) != items).any():
        raise InvalidShapes("invalid_boundaries", f"the {way} do not divide {items} items")
    if way == "offsets" and given[..., 0].any():
        raise InvalidShapes("invalid_boundaries", "the offsets must start at 0")
    numbers = np.broadcast_to(np.arange(lengths.shape[-1]), lengths.shape)
    return Segments(np.repeat(numbers.ravel(), lengths.ravel()).reshape(*given.shape[:-1], items), lengths.shape[-1])


def written_as(way: str, segments: Segments) -> Array:
    """Unless the way is "ids", the items must be in the order of their segments."""
    if way == "ids":
        return segments.ids
    lengths = segments.lengths()
    offsets = np.concatenate([np.zeros((*lengths.shape[:-1], 1), np.int64), lengths.cumsum(axis=-1)], axis=-1)
    return {"lengths": lengths, "offsets": offsets, "starts": offsets[..., :-1]}[way].copy()


def segment_marks(segments: Segments) -> tuple[list[str], Marks]:
    lengths = segments.lengths()
    return ["several_segments"] * (segments.number > 1), {
        "long_segment": any_by_case(lengths > 1),
        "empty_segment": any_by_case(lengths == 0),
        "empty_last_segment": any_by_case(lengths[..., -1:] == 0),
        "unsorted_index": any_by_case(np.diff(segments.ids) < 0),
    }


def draw_segments(lanes: Shape, items: int, recipe: Recipe, rng: Rng) -> Segments:
    """`lanes` starts with the number of cases."""
    on, off = recipe.on, recipe.off
    most = max(1, items - ("long_segment" in on))
    filled = items if "long_segment" in off else rng.randint(min(most, 1 + ("several_segments" in on)), most)
    filled = min(items, 1 if "several_segments" in off else filled)
    # Each filled segment gets one item, and chance gives out the others.
    firsts = np.broadcast_to(np.arange(filled), (*lanes, filled))
    ids = np.concatenate([firsts, rng.below(filled, (*lanes, items - filled))], axis=-1)
    gaps = rng.randint(1, 2) * ("empty_segment" in on or (not items and "empty_segment" not in off))
    at_the_end = gaps * (("empty_last_segment" in on or not items) and recipe.variant["boundaries"] != "ids")
    if items and gaps > at_the_end:
        ids = ids + gaps * (ids >= rng.below(filled, (*lanes, 1)))
    elif recipe.variant["boundaries"] == "ids":
        gaps = 0
    shuffled = np.take_along_axis(ids, np.argsort(rng.arrays.random(ids.shape), axis=-1), axis=-1)
    is_unsorted = "unsorted_index" in on and recipe.variant["boundaries"] == "ids"
    return Segments(shuffled if is_unsorted else np.sort(ids, axis=-1), filled + gaps)


def with_boundaries(case: Case, way: str, segments: Segments) -> Case:
    given = written_as(way, segments).astype(case.index_dtype.numpy)
    return changed(case, case.attrs | {"boundaries": way}, **{way: given})


def rewritten(case: Case, way: str, segments: Segments) -> Case | None:
    """None if that way cannot say these segments."""
    if way == "ids" and segments.number != segments.ids.max(initial=-1) + 1:
        return None
    return with_boundaries(case, way, segments) if way == "ids" or (np.diff(segments.ids) >= 0).all() else None


def refitted_boundaries(case: Case, items: int) -> Iterator[Case]:
    """So that they divide `items` items again."""
    way = case.attrs["boundaries"]
    given = as_int64(case.operands[way])
    if not given.ndim or not given.size:
        return
    if way == "ids":
        fitted = [given, np.unique(given, return_inverse=True)[1].reshape(given.shape)]
        yield from (changed(case, ids=ids.astype(case.index_dtype.numpy)) for ids in fitted)
        return
    ends = {"lengths": given.cumsum(axis=-1)[..., :-1], "offsets": given[..., 1:-1], "starts": given[..., 1:]}[way]
    lengths = np.diff(np.sort(np.clip(ends, 0, items)), prepend=0, append=items)
    yield with_boundaries(case, way, segments_of(lengths, "lengths", items))


def spoiled_boundaries(case: Case) -> Iterator[Case]:
    way = case.attrs["boundaries"]
    given = case.operands[way]
    # A read that far leaves any process's memory, so it crashes every time. An id that large would ask for gigabytes.
    far = 10**6 if way == "ids" else 10**9
    for at in dict.fromkeys([0, given.shape[-1] // 2, given.shape[-1] - 1]):
        for wrong in (-1, as_int64(given[..., at]) + 1, far, -far):
            spoiled = given.copy()
            spoiled[..., at] = np.clip(wrong, case.index_dtype.lowest, min(case.index_dtype.highest, 2**62))
            yield changed(case, **{way: spoiled})
    yield changed(case, **{way: given[..., ::-1].copy()})
    yield changed(case, **{way: given[..., :0]})
