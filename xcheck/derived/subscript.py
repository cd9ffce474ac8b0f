"""`data[key]`, `data[key] = updates` and `data[key] += updates`."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from itertools import combinations
from math import prod
from typing import Any

import numpy as np

from xcheck.derived.key_drawing import draw_key
from xcheck.derived.key_shrinking import case_places, refitted, simpler_keys, with_key
from xcheck.derived.keys import (
    ADVANCED,
    addresses,
    count_features,
    items_of,
    pattern_features,
    pick_shape,
    placed,
    slice_features,
)
from xcheck.derived.lengths import MOST_ELEMENTS
from xcheck.derived.marks import duplicates, mask_marks
from xcheck.derived.op import DerivedOp, Layout, from_the_end
from xcheck.errors import UsageError
from xcheck.generate.features import Marks, bounds_marks, broadcast_feature, merged
from xcheck.generate.recipe import Recipe
from xcheck.generate.shapes import loosen_updates_fit
from xcheck.oracle.flow import Flow, as_int64, flat_scatter, flat_take, update_positions
from xcheck.spec.case import COTANGENT, Batch, Case, Inputs
from xcheck.spec.checks import broadcasts_to, unfit_updates
from xcheck.spec.dtypes import Array
from xcheck.spec.key import key_text, parse_key
from xcheck.spec.program import Attrs, Program, Role, Step
from xcheck.spec.rng import Rng

_NOTATIONS = {
    "read": "out = data[{}]",
    "write": "data[{}] = updates",
    "fill": "data[{}] = updates.item()",
    "iadd": "data[{}] += updates",
    "accumulate": "data.at[{}].add(updates)",
}
_FAR_TOO_MANY = 10  # items of a key; enough to overrun a buffer that is sized by the rank
_RESERVED = ("data", "updates", COTANGENT, "out", "weights")
_ARRAYS = (
    *("array_item", "mask_item", "array_item list_item", "mask_item list_item", "array_item index_rank>=2"),
    *("mask_item mask_rank>=2", "array_item several_arrays", "array_item arrays_apart"),
    *("array_item mask_item several_arrays", "array_item arrays_broadcast index_rank>=2"),
)
_OF_BASIC_KEYS = (
    *("integer_item", "scalar_index", "new_axis", "ellipsis", "full_slice", "slice_step", "negative_step"),
    *("negative_bound", "clipped_bound", "empty_slice", "empty_data", "updates_broadcast", "updates_lower_rank"),
)
_NESTED_LISTS = ("list_item array_item index_rank>=2", "list_item mask_item mask_rank>=2")
_CORNERS = (
    *(f"basic_key scalar_output {items}" for items in ("integer_item", "integer_item ellipsis")),
    *(f"basic_key rank>=2 new_axis updates_lower_rank access=write {other}" for other in ("full_slice", "slice_item")),
    *(f"basic_key rank>=2 clipped_bound {other}" for other in ("full_slice", "integer_item", "several_items")),
    *(f"{nested} {other}" for nested in _NESTED_LISTS for other in ("single_item", "ellipsis leading_axes")),
    *(f"{nothing} updates_broadcast access=write" for nothing in ("basic_key empty_slice", "basic_key empty_data")),
    *(f"{one} leading_axes empty_slice" for one in ("array_item empty_indices", "mask_item all_false_mask")),
    *(f"{one} single_item scalar_updates access=write" for one in ("array_item", "mask_item")),
    *(f"{side} array_item index_beyond_32_bits" for side in ("index_past_end", "index_before_start")),
    *(f"index_dtype=int32 array_item several_arrays {other}" for other in ("list_item data_view", "mask_item")),
    *("array_item list_item empty_indices", "array_item arrays_apart empty_slice", "mask_item single_item empty_data"),
    *("array_item integer_item leading_axes order_matters parting_ellipsis", "invalid_tuple list_item"),
)


class Subscript(DerivedOp):
    name = "subscript"
    attributes = ("key", "access", "order")
    conventions = ("order",)
    features = (
        *("single_item", "several_items", "basic_key", "full_slice", "parting_ellipsis", "trailing_axes"),
        *("all_true_mask", "scalar_output"),
        *("index_past_end", "index_before_start", "just_outside", "index_beyond_32_bits"),
        *("invalid_key", "invalid_tuple", "index_mismatch", "mask_mismatch"),
    )
    rates = {
        **dict.fromkeys(("integer_item", "slice_item", "array_item", "negative_index"), 0.5),
        **dict.fromkeys(("mask_item", "list_item", "leading_axes", "duplicate_index", "updates_broadcast"), 0.3),
        **dict.fromkeys(("ellipsis", "new_axis", "slice_step", "negative_step", "negative_bound"), 0.25),
        **dict.fromkeys(("several_arrays", "index_rank>=2", "mask_rank>=2", "clipped_bound", "scalar_updates"), 0.15),
        **dict.fromkeys(("arrays_apart", "arrays_broadcast", "scalar_index", "updates_lower_rank"), 0.12),
        **dict.fromkeys(("order_matters", "empty_slice", "empty_indices", "all_false_mask"), 0.06),
        "outside_index": 0.2,
    }
    forms = ("basic_key", *_ARRAYS, *(f"{arrays} leading_axes" for arrays in _ARRAYS))
    edges = (
        *("integer_item", "integer_item negative_index", "scalar_index", "new_axis", "ellipsis"),
        "integer_item order_matters",
        *("slice_item", "slice_step", "negative_step", "negative_step slice_step", "negative_bound", "clipped_bound"),
        *("negative_step negative_bound", "negative_step clipped_bound", "empty_slice", "trailing_axes"),
        *("negative_index", "duplicate_index", "index_past_end just_outside", "index_before_start just_outside"),
        *("updates_broadcast trailing_axes", "updates_lower_rank trailing_axes", "scalar_updates"),
    )
    pairs = tuple(f"basic_key {one} {other}" for one, other in combinations(_OF_BASIC_KEYS, 2))
    corners = _CORNERS

    def default(self, name: str) -> Any:
        return "()" if name == "key" else super().default(name)

    def checked(self, name: str, value: Any) -> Any:
        if name != "key":
            return super().checked(name, value)
        if not isinstance(value, str):
            raise UsageError(f'key must be text, such as "::-1, [1, 0]", not {value!r:.40}')
        return key_text(parse_key(value))

    def roles(self, attrs: Attrs, given: Collection[str], masks: Collection[str]) -> dict[str, Role]:
        roles: dict[str, Role] = {"data": "values"}
        for name in parse_key(attrs["key"]):
            if name in _RESERVED:
                raise UsageError(f"{name} cannot be an item of the key. Give that operand another name.")
            if isinstance(name, str):
                roles[name] = "mask" if name in masks else "indices"
        return roles if attrs["access"] == "read" else roles | {"updates": "values"}

    def program(self, attrs: Attrs, roles: dict[str, Role]) -> Program:
        step = Step("out", self, tuple(roles), attrs, _NOTATIONS[attrs["access"]].format(attrs["key"]))
        return Program(roles, (step,), parse_key(attrs["key"]))

    def reduction(self, attrs: Attrs) -> str:
        return "add" if attrs["access"] in ("iadd", "accumulate") else "assign"

    def objection(self, inputs: Inputs) -> str:
        is_number = inputs.attrs["access"] == "fill"
        return "a Python number has no gradient" if is_number and "updates" in inputs.wrt else ""

    def meaning(self, case: Case) -> str:
        order = "" if case.attrs["order"] == "numpy" else ", but with the integers applied first"
        return f"{case.program.steps[0].notation} means what it does in NumPy{order}"

    def lower(self, batch: Batch) -> Flow:
        access = batch.attrs["access"]
        address = addresses(items_of(batch.program.key or (), batch.operands), batch.operands, batch.attrs["order"])
        if batch.updates is None:
            return flat_take(batch, address)
        moved, shape = address.shape[1:], batch.shapes["updates"]
        while access == "write" and len(shape) > len(moved) and shape[0] == 1:  # as NumPy does
            shape = shape[1:]
        if not broadcasts_to(shape, () if access == "fill" else moved):
            raise unfit_updates(batch.shapes["updates"], moved)
        update = update_positions((len(batch), *shape), moved)
        flow = flat_scatter(batch, address.ravel(), update, self.reduction(batch.attrs))
        if access == "iadd" and duplicates(address).any():
            flow = _added_once(flow, address.ravel(), update)
        return replace(flow, written_shape=moved)

    def declared(self, batch: Batch) -> list[str]:
        names = []
        for item in items_of(batch.program.key or (), batch.operands):
            names += [item.kind] + ["list_item"] * isinstance(item.written, list)
            if item.kind in ADVANCED and item.stack is not None and item.stack.ndim > 2:
                names.append("mask_rank>=2" if item.kind == "mask_item" else "index_rank>=2")
            if item.kind == "mask_item" and item.stack is not None and item.stack.ndim == 1:
                names.append("scalar_mask")
            if isinstance(item.written, slice) and (item.written.step or 1) < 0:
                names.append("negative_step")
        return names + count_features(len(batch.program.key or ()))

    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        batch, shape = flow.batch, flow.batch.shapes["data"]
        items = items_of(batch.program.key or (), batch.operands)
        places = placed(items, len(shape))
        widths = tuple(len(axes) for _, axes in places)
        names = list(pattern_features(tuple(item.kind for item in items), widths, len(shape)))
        marks: Marks = {}
        for item, axes in places:
            if item.kind == "slice_item":
                names += slice_features(item.written, shape[axes.start])
            elif item.stack is not None and item.kind == "mask_item":
                marks = merged(marks, mask_marks(item.stack))
            elif item.stack is not None and item.stack.size:
                marks = merged(marks, bounds_marks(as_int64(item.stack), shape[axes.start]))
            elif item.stack is not None:
                names.append("empty_indices")
        if len({pick_shape(item) for item in items if item.kind in ADVANCED}) > 1:
            names.append("arrays_broadcast")
        selected = flow.source if batch.updates is None else flow.cell[len(flow.cell) - flow.moved :]
        if "array_item" in names:
            marks["duplicate_index"] = duplicates(selected.reshape(len(batch), len(selected) // len(batch)))
        moved = flow.out_shape[1:] if batch.updates is None else flow.written_shape
        if batch.shapes.get("updates", moved) != moved:
            names.append(broadcast_feature(batch.shapes["updates"], moved))
        return names + ["scalar_output"] * (not moved) + ["length_one"] * (1 in moved), marks

    def draw(self, recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> Layout | None:
        if (drawn := draw_key(recipe, ranks, cases, rng)) is None:
            return None
        attrs = recipe.variant | {"key": key_text(drawn.key)}
        first = {name: stack[:1] for name, stack in drawn.stacks.items()} | {"data": np.empty((1, *drawn.shape), bool)}
        moved = addresses(items_of(drawn.key, first), first, attrs["order"]).shape[1:]
        if prod(moved) > MOST_ELEMENTS:
            return None
        crowd = max((stack[0].size for stack in drawn.stacks.values() if stack.dtype != bool), default=4)
        if attrs["access"] == "read":
            return Layout(attrs, {"data": drawn.shape}, drawn.stacks, moved, crowd)
        updates = () if attrs["access"] == "fill" else loosen_updates_fit(moved, "broadcast", recipe.on, rng)
        crowd = max(crowd, prod(moved) // max(1, prod(updates)))
        return Layout(attrs, {"data": drawn.shape, "updates": updates}, drawn.stacks, drawn.shape, crowd)

    def spoiled(self, case: Case) -> Iterator[Case]:
        key = list(case.program.key or ())
        for item in (0, slice(None), [0]):
            yield with_key(case, key + [item] * (case.data.ndim + 1))
        yield with_key(case, key + [[0]] * (case.data.ndim + _FAR_TOO_MANY))
        yield with_key(case, [..., *key, ...])
        yield with_key(case, [slice(None, None, 0), *key[1:]])

    def axes(self, case: Case) -> dict[str, tuple[Hashable, ...]]:
        axes: dict[str, tuple[Hashable, ...]] = {"data": tuple(range(case.data.ndim))}
        for item, own in case_places(case):
            if isinstance(item.written, str):
                rank = case.operands[item.written].ndim
                axes[item.written] = tuple(own) if item.kind == "mask_item" else from_the_end("picks", rank)
        return axes

    def refits(self, case: Case) -> Iterator[Case]:
        return refitted(case)

    def simpler(self, case: Case) -> Iterator[Case]:
        return simpler_keys(case)


def _added_once(added: Flow, address: Array, update: Array) -> Flow:
    """`+=` reads, adds and writes back. So of the sums that are aimed at one cell, one wins."""
    batch = added.batch
    with np.errstate(all="ignore"):
        sums = batch.data.ravel()[address] + batch.operands["updates"].ravel()[update]
    written = flat_scatter(batch, address, np.arange(len(sums)), "assign")
    last_writers = np.zeros(len(address), bool)
    last_writers[len(address) - 1 - np.unique(address[::-1], return_index=True)[1]] = True
    pool = np.concatenate([batch.data.ravel(), sums])
    return replace(written, pool=pool, differentiated=added.keeping(last_writers))
