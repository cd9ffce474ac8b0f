"""Reducing the segments of one axis."""

from collections.abc import Collection, Hashable, Iterator
from math import prod

import numpy as np

from xcheck.derived import boundaries
from xcheck.derived.boundaries import Segments, segments_of
from xcheck.derived.lengths import draw_lengths
from xcheck.derived.op import BEFORE_AXIS, DerivedOp, Layout, axis_of, changed, from_the_end
from xcheck.generate.features import Marks
from xcheck.generate.recipe import Recipe
from xcheck.generate.space import ANY
from xcheck.oracle.flow import Flow
from xcheck.spec.case import Batch, Case
from xcheck.spec.checks import InvalidShapes, check_moved
from xcheck.spec.dtypes import DType
from xcheck.spec.program import Attrs, Role
from xcheck.spec.rng import Rng


class SegmentReduce(DerivedOp):
    name = "segment_reduce"
    attributes = ("axis", "reduce", "boundaries", "empty_segments")
    conventions = ("boundaries", "empty_segments")
    choices = {"reduce": ("add", "mul", "max", "min", "mean"), "boundaries": ("offsets", "starts", "lengths", "ids")}
    features = ("invalid_axis", "invalid_boundaries", "index_mismatch", "rank_mismatch", "tie", "two_zero_factors")
    rates = boundaries.RATES | {"leading_axes": 0.3, "trailing_axes": 0.8, "negative_axis": 0.3, "unsorted_index": 0.5}
    forms = tuple(f"{form} {axes}" for form in boundaries.FORMS for axes in ("", "trailing_axes", "leading_axes"))
    edges = ("empty_last_segment", "unsorted_index", "negative_axis", "tie", "zero", "all_negative", "nan", "infinity")
    corners = (
        *["leading_axes length_one data_transposed"] * 2,  # such an axis may have any stride
        *(f"leading_axes empty_data boundaries={way}" for way in choices["boundaries"]),
    )

    def roles(self, attrs: Attrs, given: Collection[str], masks: Collection[str]) -> dict[str, Role]:
        return {"data": "values", attrs["boundaries"]: "offsets"}

    def lower(self, batch: Batch) -> Flow:
        axis, shape, reduce = axis_of(batch), batch.data.shape, batch.attrs["reduce"]
        ids, count = _segments(batch)
        out_shape = (*shape[: axis + 1], count, *shape[axis + 2 :])
        check_moved(out_shape[1:], batch.operands)
        lanes, row = prod(shape[: axis + 1]), prod(shape[axis + 2 :])
        rows = ids + np.arange(lanes).reshape(*shape[: axis + 1], 1) * count
        cell = (rows[..., None] * row + np.arange(row)).ravel()
        fill = _identity(reduce, batch.dtype) if batch.attrs["empty_segments"] == "identity" else 0
        return Flow(batch, out_shape, batch.data.ravel(), np.arange(cell.size), cell, cell.size, reduce, fill=fill)

    def respelled(self, case: Case, conventions: Attrs) -> Case | None:
        if conventions["boundaries"] == case.attrs["boundaries"]:
            return super().respelled(case, conventions)
        ids, count = _segments(case.batch)
        rewritten = boundaries.rewritten(case, conventions["boundaries"], Segments(ids[0], count))
        return rewritten and changed(rewritten, rewritten.attrs | conventions)

    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        axis, rank = axis_of(flow.batch), len(flow.batch.shapes["data"])
        names, marks = boundaries.segment_marks(_segments(flow.batch))
        return names + ["leading_axes"] * (axis > 0) + ["trailing_axes"] * (axis < rank - 1), marks

    def draw(self, recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> Layout | None:
        on, is_free = recipe.on, recipe.variant["axis"] == ANY
        axis = rng.choice((1, 1, 2)) * ("leading_axes" in on) if is_free else recipe.variant["axis"]
        rank = axis + 1 + rng.choice((1, 1, 2)) * ("trailing_axes" in on)
        if rank not in ranks:
            return None
        lengths = draw_lengths(rank, recipe, rng)
        lengths[axis] += "several_segments" in on and "long_segment" in on
        if "empty_data" in on:
            lengths[rng.randrange(rank)] = 0
        segments = boundaries.draw_segments((cases, *lengths[:axis]), lengths[axis], recipe, rng)
        way = recipe.variant["boundaries"]
        given = boundaries.written_as(way, segments)
        if given.max(initial=0) > recipe.index_dtype.highest:
            return None
        attrs = recipe.variant | {"axis": axis - rank * (is_free and "negative_axis" in on)}
        out_shape = (*lengths[:axis], segments.number, *lengths[axis + 1 :])
        crowd = int(segments.lengths().max(initial=1))
        return Layout(attrs, {"data": tuple(lengths)}, {way: given.astype(recipe.index_dtype.numpy)}, out_shape, crowd)

    def spoiled(self, case: Case) -> Iterator[Case]:
        return boundaries.spoiled_boundaries(case)

    def axes(self, case: Case) -> dict[str, tuple[Hashable, ...]]:
        axis, way = case.attrs["axis"] % case.data.ndim, case.attrs["boundaries"]
        lanes = from_the_end(BEFORE_AXIS, axis)
        data = (*lanes, "items", *from_the_end("after", case.data.ndim - axis - 1))
        return {"data": data, way: (*lanes, "items" if way == "ids" else "segments")}

    def refits(self, case: Case) -> Iterator[Case]:
        yield case
        if -case.data.ndim <= case.attrs["axis"] < case.data.ndim:
            yield from boundaries.refitted_boundaries(case, case.data.shape[case.attrs["axis"]])


def _segments(batch: Batch) -> Segments:
    axis, shape, way = axis_of(batch), batch.shapes["data"], batch.attrs["boundaries"]
    own = batch.shapes[way]
    if len(own) != axis + 1 or own[:-1] != shape[:axis]:
        feature = "index_mismatch" if len(own) == axis + 1 else "rank_mismatch"
        raise InvalidShapes(feature, f"{way} of shape {own} do not fit axis {axis} of data of shape {shape}")
    return segments_of(batch.operands[way], way, shape[axis])


def _identity(reduce: str, dtype: DType) -> float:
    if dtype.inexact:
        return {"add": 0, "mul": 1, "max": -np.inf, "min": np.inf, "mean": np.nan}[reduce]
    return {"add": 0, "mul": 1, "max": dtype.lowest, "min": dtype.highest, "mean": 0}[reduce]
