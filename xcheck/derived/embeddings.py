"""Looking up rows of a table, and reducing bags of them."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from xcheck.derived import boundaries
from xcheck.derived.boundaries import Segments, segments_of
from xcheck.derived.lengths import MOST_ELEMENTS, draw_data_shape, draw_index_shape, draw_length, indices_into
from xcheck.derived.marks import duplicates
from xcheck.derived.op import DerivedOp, Layout, changed, from_the_end, without_operand
from xcheck.generate.features import Marks, any_by_case, bounds_marks
from xcheck.generate.recipe import Recipe
from xcheck.oracle.flow import Flow, as_int64, flat_take, pool_of
from xcheck.spec.case import Batch, Case, Inputs
from xcheck.spec.checks import InvalidShapes, check_moved, unfit_updates
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.program import Attrs, Role
from xcheck.spec.rng import Rng

_RATES = {
    **{"duplicate_index": 0.5, "padding_set": 0.3, "padding_index": 0.6, "negative_padding": 0.25},
    **{"negative_index": 0.05, "outside_index": 0.2, "empty_indices": 0.05},
}
_FEATURES = ("index_past_end", "index_before_start", "just_outside", "index_beyond_32_bits", "rank_mismatch")
_EDGES = ("duplicate_index", "padding_set", "padding_index", "padding_index negative_padding", "negative_index")


class _Lookup(DerivedOp):
    """The data is a table of rank 2, whose rows the indices name."""

    looks_up_rows = True

    def checked(self, name: str, value: Any) -> Any:
        return None if name == "padding_idx" and value is None else super().checked(name, value)

    def _rows(self, batch: Batch) -> tuple[Array, Array]:
        """For each index, the positions of its row in the stack of data, and whether that is the padding."""
        if len(batch.shapes["data"]) != 2:
            raise InvalidShapes("rank_mismatch", f"the data must have rank 2, not {len(batch.shapes['data'])}")
        (rows, width), indices, padding = batch.shapes["data"], batch.operands["indices"], batch.attrs["padding_idx"]
        if padding is not None and not -rows <= padding < rows:
            raise InvalidShapes("invalid_key", f"padding_idx {padding} is out of bounds for {rows} rows")
        if indices.size and not rows:
            raise InvalidShapes("invalid_key", "a table with no rows has none to look up")
        check_moved((*indices.shape[1:], width), batch.operands)
        index = as_int64(indices) % max(rows, 1)
        first_rows = (np.arange(len(batch)) * rows).reshape(-1, *[1] * (index.ndim - 1))
        is_padding = np.zeros(index.shape, bool) if padding is None else index == padding % rows
        return (first_rows + index)[..., None] * width + np.arange(width), is_padding

    def declared(self, batch: Batch) -> list[str]:
        padding = batch.attrs["padding_idx"]
        return [] if padding is None else ["negative_padding" if padding < 0 else "padding_set"]

    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        indices, (rows, _) = as_int64(flow.batch.operands["indices"]), flow.batch.shapes["data"]
        if not indices.size:
            return ["empty_indices"], {}
        marks = bounds_marks(indices, rows) | {"duplicate_index": duplicates(indices % rows)}
        if (padding := flow.batch.attrs["padding_idx"]) is not None:
            marks["padding_index"] = any_by_case(indices % rows == padding % rows)
        return [], marks

    def _draw_indices(self, rows: int, shape: Shape, recipe: Recipe, cases: int, rng: Rng) -> tuple[Array, Attrs]:
        indices = indices_into(rows, shape, cases, recipe, rng)
        if "padding_set" not in recipe.on or not rows:
            return indices, recipe.variant
        padding = rng.randrange(min(rows, int(recipe.index_dtype.highest)))
        if "padding_index" in recipe.on and indices.size and "outside_index" not in recipe.on:
            indices[rng.some((cases, prod(shape))).reshape(indices.shape)] = padding
        return indices, recipe.variant | {"padding_idx": padding - rows * ("negative_padding" in recipe.on)}

    def spoiled(self, case: Case) -> Iterator[Case]:
        yield from (changed(case, data=data) for data in (case.data[0], case.data[None]))
        rows = len(case.data)
        yield from (changed(case, case.attrs | {"padding_idx": padding}) for padding in (rows, -rows - 1, 10**6))

    def refits(self, case: Case) -> Iterator[Case]:
        yield case
        rows, indices, padding = max(1, len(case.data)), case.operands["indices"], case.attrs["padding_idx"]
        attrs = case.attrs | {"padding_idx": None if padding is None else padding % rows - rows * (padding < 0)}
        yield changed(case, attrs, indices=np.asarray(as_int64(indices) % rows).astype(indices.dtype))

    def simpler(self, case: Case) -> Iterator[Case]:
        if (padding := case.attrs["padding_idx"]) is not None:
            plainer = (None, padding % max(1, len(case.data)), 0)
            yield from (changed(case, case.attrs | {"padding_idx": one}) for one in plainer)


class Embedding(_Lookup):
    name = "embedding"
    attributes = ("padding_idx", "padding", "sparse")
    conventions = ("padding", "sparse")
    features = (*_FEATURES, "invalid_key")
    rates = _RATES | {"index_rank>=2": 0.5, "scalar_index": 0.1}
    forms = ("", "index_rank>=2", "scalar_index")
    edges = (*_EDGES, "index_past_end just_outside", "index_before_start just_outside")
    corners = ("negative_index", "padding_set index_past_end", "padding_set index_before_start")

    def roles(self, attrs: Attrs, given: Collection[str], masks: Collection[str]) -> dict[str, Role]:
        return {"data": "values", "indices": "indices"}

    def lower(self, batch: Batch) -> Flow:
        address, is_padding = self._rows(batch)
        flow = flat_take(batch, address)
        if not is_padding.any():
            return flow
        others = flow.keeping(np.broadcast_to(~is_padding[..., None], address.shape).ravel())
        return others if batch.attrs["padding"] == "zeros" else replace(flow, differentiated=others)

    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        names, marks = super().marks(flow)
        rank = len(flow.batch.shapes["indices"])
        return names + ["scalar_index"] * (rank == 0) + ["index_rank>=2"] * (rank > 1), marks

    def draw(self, recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> Layout | None:
        rows, width = draw_data_shape(2, recipe, rng)
        shape = () if "scalar_index" in recipe.on and rows else draw_index_shape(recipe, rows, rng)
        if prod(shape) * width > MOST_ELEMENTS:
            return None
        indices, attrs = self._draw_indices(rows, shape, recipe, cases, rng)
        return Layout(attrs, {"data": (rows, width)}, {"indices": indices}, (*shape, width), prod(shape))

    def axes(self, case: Case) -> dict[str, tuple[Hashable, ...]]:
        return {name: from_the_end(name, case.operands[name].ndim) for name in ("data", "indices")}


class EmbeddingBag(_Lookup):
    name = "embedding_bag"
    attributes = ("reduce", "boundaries", "padding_idx", "sparse")
    conventions = ("boundaries", "sparse")
    choices = {"reduce": ("add", "mean", "max"), "boundaries": ("starts", "offsets", "rows")}
    features = (*_FEATURES, "invalid_key", "invalid_boundaries", "tie")
    rates = _RATES | boundaries.RATES | {"weighted": 0.8}
    forms = (*boundaries.FORMS, *(f"{form} weighted" for form in boundaries.FORMS))
    edges = (*_EDGES, "empty_last_segment", "index_past_end just_outside", "tie", "all_negative", "nan", "infinity")
    corners = (f"reduce=max nan {boundaries.FORMS[0]}",) * 2

    def roles(self, attrs: Attrs, given: Collection[str], masks: Collection[str]) -> dict[str, Role]:
        roles: dict[str, Role] = {"data": "values", "indices": "indices"}
        if attrs["boundaries"] != "rows":
            roles[attrs["boundaries"]] = "offsets"
        return roles | {"weights": "values"} if "weights" in given else roles

    def objection(self, inputs: Inputs) -> str:
        return "weights need reduce='add'" if "weights" in inputs.operands and inputs.attrs["reduce"] != "add" else ""

    def lower(self, batch: Batch) -> Flow:
        address, is_padding = self._rows(batch)
        ids, count = _bags(batch)
        cases, width = len(batch), address.shape[-1]
        check_moved((count, width), batch.operands)
        cell = ((ids + np.arange(cases)[:, None] * count)[..., None] * width + np.arange(width)).ravel()
        flow = Flow(
            batch, (cases, count, width), pool_of(batch), address.ravel(), cell, cell.size, batch.attrs["reduce"]
        )
        kept = np.repeat(~is_padding.ravel(), width)
        return _weighted(flow, kept) if "weights" in batch.operands else flow.keeping(kept)

    def respelled(self, case: Case, conventions: Attrs) -> Case | None:
        way = conventions["boundaries"]
        if way == case.attrs["boundaries"]:
            return super().respelled(case, conventions)
        if way == "rows":
            return None
        ids, count = _bags(case.batch)
        flat = {name: case.operands[name].ravel() for name in ("indices", "weights") if name in case.operands}
        return changed(boundaries.with_boundaries(case, way, Segments(ids[0], count)), case.attrs | conventions, **flat)

    def declared(self, batch: Batch) -> list[str]:
        return super().declared(batch) + ["weighted"] * ("weights" in batch.operands)

    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        names, marks = super().marks(flow)
        of_bags, bag_marks = boundaries.segment_marks(_bags(flow.batch))
        return names + of_bags, marks | bag_marks

    def draw(self, recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> Layout | None:
        (rows, width), way, on = draw_data_shape(2, recipe, rng), recipe.variant["boundaries"], recipe.on
        (items,) = draw_index_shape(recipe, rows, rng)
        items += 2 * (items > 0 and "several_segments" in on and "duplicate_index" not in recipe.off)
        selectors = {}
        if way == "rows":
            count = 1 if "several_segments" in recipe.off else draw_length(recipe, rng)
            shape: Shape = (count, min(items, 1) if "long_segment" in recipe.off else items)
        else:
            segments = boundaries.draw_segments((cases,), items, recipe, rng)
            count, shape = segments.number, (items,)
            selectors[way] = boundaries.written_as(way, segments).astype(recipe.index_dtype.numpy)
        if prod(shape) * width > MOST_ELEMENTS or items > recipe.index_dtype.highest:
            return None
        selectors["indices"], attrs = self._draw_indices(rows, shape, recipe, cases, rng)
        weights = {"weights": shape} if "weighted" in on and attrs["reduce"] == "add" else {}
        return Layout(attrs, {"data": (rows, width), **weights}, selectors, (count, width), prod(shape))

    def spoiled(self, case: Case) -> Iterator[Case]:
        yield from super().spoiled(case)
        if case.attrs["boundaries"] != "rows":
            yield from boundaries.spoiled_boundaries(case)

    def axes(self, case: Case) -> dict[str, tuple[Hashable, ...]]:
        groups = {name: "items" if name in ("indices", "weights") else name for name in case.program.roles}
        return {name: from_the_end(group, case.operands[name].ndim) for name, group in groups.items()}

    def refits(self, case: Case) -> Iterator[Case]:
        for fitted in super().refits(case):
            yield fitted
            if case.attrs["boundaries"] != "rows":
                yield from boundaries.refitted_boundaries(fitted, case.operands["indices"].size)

    def simpler(self, case: Case) -> Iterator[Case]:
        if "weights" in case.operands:
            yield without_operand(case, "weights")
        yield from super().simpler(case)


def _bags(batch: Batch) -> Segments:
    way, shape = batch.attrs["boundaries"], batch.shapes["indices"]
    if len(shape) != (2 if way == "rows" else 1) or len(batch.shapes.get(way, (0,))) != 1:
        wanted = "indices of rank 2" if way == "rows" else f"indices and {way} of rank 1"
        raise InvalidShapes("rank_mismatch", f"boundaries={way!r} needs {wanted}")
    if batch.shapes.get("weights", shape) != shape:
        raise unfit_updates(batch.shapes["weights"], shape, " of the indices", "weights")
    if way == "rows":
        return Segments(np.tile(np.repeat(np.arange(shape[0]), shape[1]), (len(batch), 1)), shape[0])
    return segments_of(batch.operands[way], way, shape[0])


def _weighted(flow: Flow, kept: Array) -> Flow:
    """Each term is a row's element times a weight. For the derivative, each of the two is the other's factor."""
    batch = flow.batch
    weight = batch.data.size + np.repeat(np.arange(batch.operands["weights"].size), flow.out_shape[-1])[kept]
    flow = flow.keeping(kept)
    pool = batch.dtype.widen(flow.pool) if batch.dtype.inexact else flow.pool
    source, partner = np.concatenate([flow.source, weight]), np.concatenate([weight, flow.source])
    both = replace(flow, source=source, cell=np.tile(flow.cell, 2), moved=len(source), factor=pool[partner])
    return replace(flow, factor=pool[weight], differentiated=both)
