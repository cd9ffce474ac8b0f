"""Measuring which features each case has. The generator aims at features; only this says what it hit."""

from bisect import bisect_right
from functools import lru_cache, reduce
from math import prod
from typing import TypeAlias

import numpy as np

from xcheck.oracle.flow import Flow, as_int64, lower
from xcheck.oracle.parts import LEAST_SPLIT, PART_ELEMENTS, parts_of
from xcheck.oracle.values import result
from xcheck.spec.case import Batch
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.dtypes import Array, DType, Shape
from xcheck.spec.formula_case import FormulaBatch
from xcheck.spec.geometry import TUPLE_AXIS, Geometry, Skeleton
from xcheck.spec.ops import CHOICES
from xcheck.spec.vocabulary import CONTENTION, HUGE_INDEX, LONG_AXIS, MAX_GENERATED_RANK, SIZES, Features, with_implied

Marks: TypeAlias = dict[str, Array]  # for each feature, which cases have it

# A value is full-width when it has more significant bits than this, by the precision of its dtype: it then does not
# survive a trip through the next narrower type.
PLAIN_BITS = {3: 3, 4: 3, 7: 6, 8: 6, 11: 8, 15: 11, 16: 11, 24: 11, 31: 24, 32: 24, 53: 24, 63: 53, 64: 53}
_SIZE_FEATURES = [f"size>={size}" for size in SIZES]


def measure(batch: FormulaBatch, fixed_data: bool = False) -> list[Features]:
    """The features of each case. With `fixed_data` the API takes no data, so its values say nothing."""
    return _measure(batch, fixed_data)


@lru_cache(maxsize=2)  # a case is often measured to be ruled on, and again once it has failed
def _measure(batch: FormulaBatch, fixed_data: bool) -> list[Features]:
    names = declared(batch)
    marks = value_marks(batch, fixed_data)
    try:
        geometry = batch.geometry
    except InvalidShapes as error:
        names.append(error.feature)
    else:
        names += _of_geometry(batch, geometry)
        if geometry.lanes and geometry.picks:
            marks |= _index_marks(batch, geometry)
        may_matter = batch.reduce in ("min", "max") or (batch.reduce == "mul" and "zero" in marks)
        if may_matter and 0 not in geometry.moved_shape:
            parts = parts_of(batch.forward_only()) if batch.elements >= LEAST_SPLIT else None
            for one in [batch] if parts is None else (part.batch for part in parts):
                marks = merged(marks, reduction_marks(lower(one)))
    return by_case(names, marks, len(batch))


def by_case(names: list[str], marks: Marks, cases: int) -> list[Features]:
    """Every case has `names`."""
    shared = with_implied(names)
    if not marks:
        return [shared] * cases
    varying = tuple(marks)
    codes = (_BITS[: len(varying)] @ np.array(list(marks.values()))).tolist()
    by_code = {code: shared | _decode(varying, code) for code in set(codes)}
    return [by_code[code] for code in codes]


def merged(marks: Marks, others: Marks) -> Marks:
    return marks | {name: marks[name] | rows if name in marks else rows for name, rows in others.items()}


_BITS = 1 << np.arange(62)
_OF_A_CASE = tuple(range(1, 64))  # the axes of a stack


@lru_cache(maxsize=4096)
def _decode(names: tuple[str, ...], code: int) -> Features:
    return with_implied(name for bit, name in enumerate(names) if code >> bit & 1)


def declared(batch: Batch) -> list[str]:
    """What can be told even if the shapes are invalid."""
    attrs, shapes = batch.attrs, batch.shapes
    names = [f"{name}={value}" for name, value in attrs.items() if name in CHOICES]
    names += f"dtype={batch.dtype.name}", f"index_dtype={batch.index_dtype.name}"
    names += [f"{batch.part_of(operand)}_{view}" for operand, view in batch.views.items()]
    names += rank_feature(len(shapes["data"]))
    sizes = [prod(shape) for name, shape in shapes.items() if name != "cotangent"]
    names += size_features(max(*sizes, *shapes["data"]))
    names += [f"offset>=2^{batch.huge}"] * bool(batch.huge)
    names += ["two_long_axes"] * any(map(has_two_long_axes, shapes.values()))
    if not min(sizes):
        names.append("empty" if sizes[0] else "empty_data")
    if "axis" in attrs and (attrs["axis"] is None or attrs["axis"] < 0):
        names.append("flat" if attrs["axis"] is None else "negative_axis")
    if batch.derivative:
        names.append(batch.derivative)
        if len(batch.wrt) == 1 < len(batch.program.having("values")):
            names.append(f"only_{batch.wrt[0]}_gradient")
    return names


def size_features(elements: int) -> list[str]:
    return _SIZE_FEATURES[: bisect_right(SIZES, elements)]


def has_two_long_axes(shape: Shape) -> bool:
    return prod(shape) >= LONG_AXIS**2 and sum(length >= LONG_AXIS for length in shape) > 1


def rank_feature(rank: int) -> list[str]:
    return ["rank=1"] if rank == 1 else [f"rank>={min(rank, MAX_GENERATED_RANK)}"] if rank else []


@lru_cache(maxsize=4096)
def skeleton_features(skeleton: Skeleton) -> Features:
    """The features that follow from ranks alone. The rank of flattened data is not among them."""
    picks = len(skeleton.picks)
    holds = {
        "index_rank>=2": picks >= 2,
        "index_rank>=3": picks >= 3,
        "scalar_index": not picks and len(skeleton.shared) == skeleton.batch_dims,
        "scalar_output": not skeleton.moved,
        "leading_axes": skeleton.axis > skeleton.batch_dims,
        "trailing_axes": bool(skeleton.lookups) and skeleton.data[-1] not in skeleton.lookups,
        "batch_dims": skeleton.batch_dims > 0,
        "deep_tuple": len(skeleton.lookups) > 1,
        "empty_tuple": not skeleton.lookups,
    }
    return with_implied([*rank_feature(len(skeleton.data)), *filter(holds.__getitem__, holds)])


def _of_geometry(batch: FormulaBatch, geometry: Geometry) -> list[str]:
    shapes, skeleton = batch.shapes, geometry.skeleton
    names = [name for name in skeleton_features(skeleton) if name != "rank=1"]
    moved, slots, picks = prod(geometry.moved_shape), prod(geometry.bounds), geometry.picks
    names += size_features(moved)
    names += ["two_long_axes"] * has_two_long_axes(geometry.moved_shape)
    if 1 in shapes["data"] or 1 in geometry.moved_shape:
        names.append("length_one")
    if not slots:
        names.append("empty_axis")
    if not moved:
        names.append("nothing_moved" if geometry.lanes and picks else "empty_indices")
    if picks == 1:
        names.append("one_index")
    if picks != slots:
        names.append("index_longer" if picks > slots else "index_shorter")
    corner = batch.attrs.get("index_fit") == "corner"
    for axis in skeleton.shared:
        if (length := geometry.indices[axis]) != geometry.data[axis]:
            names.append("index_corner" if corner else "index_broadcast" if length == 1 else "data_broadcast")
    if shapes.get("updates", geometry.moved_shape) != geometry.moved_shape:
        broadcast = broadcast_feature(shapes["updates"], geometry.moved_shape)
        names.append("updates_corner" if batch.attrs["updates_fit"] == "corner" else broadcast)
    return names


def broadcast_feature(updates: Shape, moved: Shape) -> str:
    if not updates:
        return "scalar_updates"
    if len(updates) > len(moved):
        return "updates_higher_rank"
    return "updates_lower_rank" if len(updates) < len(moved) else "updates_broadcast"


@lru_cache(maxsize=4096)
def lane_order(skeleton: Skeleton) -> list[int]:
    """The transposition that takes a stack of indices to (case, *lanes, *picks, component)."""
    axes = [*skeleton.shared, *skeleton.picks, TUPLE_AXIS]
    return [0, *(1 + skeleton.indices.index(axis) for axis in axes if axis in skeleton.indices)]


def _index_marks(batch: FormulaBatch, geometry: Geometry) -> Marks:
    shape = len(batch), geometry.lanes, geometry.picks, len(geometry.bounds)
    given = batch.indices.transpose(lane_order(geometry.skeleton)).reshape(shape)
    index, bounds = as_int64(given), np.array(geometry.bounds, np.int64)
    marks: Marks = {}
    dtype = batch.index_dtype
    position, lost = index, None
    if (index.view(np.uint64) >= bounds.view(np.uint64)).any():
        marks = bounds_marks(index, bounds)
        if "far_outside" in marks and batch.attrs["mode"] in ("raise", "fill"):
            lost = ((index >= bounds) | (index < -bounds)).any(axis=-1)
        safe = np.maximum(bounds, 1)
        position = np.clip(index, 0, safe - 1) if batch.attrs["mode"] == "clip" else index % safe
    if marks or max(geometry.bounds, default=0) > dtype.highest:
        marks["index_dtype_limit"] = any_by_case((given == dtype.highest) | (given == (dtype.lowest or dtype.highest)))
    marks["first_index"] = any_by_case(position == 0)
    marks["last_index"] = any_by_case(position == bounds - 1)
    if geometry.picks > 1:
        slots = prod(geometry.bounds)
        strides = [prod(geometry.bounds[after:]) for after in range(1, len(bounds) + 1)]
        place = position[..., 0] if len(strides) == 1 else position @ np.array(strides, np.int64)
        if lost is not None:
            place = np.where(lost, slots + np.arange(geometry.picks), place)
        marks |= _order_marks(place, slots)
        if "negative_index" in marks and batch.attrs["mode"] != "clip":
            signed = np.sort(place * 2 + ((index < 0) & (index >= -bounds)).any(axis=-1), axis=-1)
            marks["aliased_index"] = any_by_case((signed[..., 1:] ^ signed[..., :-1]) == 1)
    return marks


def bounds_marks(index: Array, bounds: Array | int) -> Marks:
    """For a stack of int64 indices into axes of these lengths."""
    past, before = index >= bounds, index < -bounds
    outside = past | before
    marks = {"negative_index": any_by_case((index < 0) & ~before)}
    if outside.any():
        just = (index == bounds) | (index == -bounds - 1)
        marks |= {
            "index_past_end": any_by_case(past),
            "index_before_start": any_by_case(before),
            "just_outside": any_by_case(just),
            "far_outside": any_by_case(outside & ~just),
            "huge_index": any_by_case(outside & ((index >= HUGE_INDEX) | (index <= -HUGE_INDEX))),
            "index_beyond_32_bits": any_by_case((index >= 2**31) | (index < -(2**31))),
        }
    return marks


def _order_marks(place: Array, slots: int) -> Marks:
    steps = place[..., 1:] - place[..., :-1]
    ordered = np.sort(place, axis=-1)
    duplicate, falls, moves = (
        any_by_case(ordered[..., 1:] == ordered[..., :-1]),
        any_by_case(steps < 0),
        any_by_case(steps),
    )
    marks = {
        "duplicate_index": duplicate,
        "unsorted_index": falls,
        "sorted_index": moves & ~falls,
        "all_equal_index": ~moves,
    }
    if place.shape[-1] == slots:
        marks["permutation_index"] = ~any_by_case(ordered != np.arange(slots))
    if place.shape[-1] >= CONTENTION:
        marks["contention"] = any_by_case(ordered[..., CONTENTION - 1 :] == ordered[..., : 1 - CONTENTION])
    return marks


def value_marks(batch: Batch, fixed_data: bool = False) -> Marks:
    cases, dtype = len(batch), batch.dtype
    operands = [batch.operands[name] for name in batch.program.having("values") if not (fixed_data and name == "data")]
    each = [_number_marks(values, dtype) for values in _in_pieces(operands, cases) if dtype.kind != "bool"]
    marks = reduce(merged, each) if each else {}
    if len(each) > 1:
        marks["all_negative"] = np.all([one["all_negative"] for one in each], axis=0)
    if batch.cotangent is not None and batch.cotangent.size:
        cotangent = batch.cotangent.reshape(cases, -1)
        marks["nonuniform_cotangent"] = any_by_case(cotangent != cotangent[:, :1])
        wide = (any_by_case(_extra_bits(_parts(one, dtype), dtype)) for one in _in_pieces([cotangent], cases))
        marks["full_width_cotangent"] = reduce(np.logical_or, wide)
    return marks


def _in_pieces(stacks: list[Array], cases: int) -> list[Array]:
    """All their values, with a row for each case: in one piece, or in many small ones."""
    rows = [stack.reshape(cases, -1) for stack in stacks if stack.size]
    if sum(one.size for one in rows) < LEAST_SPLIT:
        return rows if len(rows) < 2 else [np.concatenate(rows, axis=1)]
    return [one[:, start : start + PART_ELEMENTS] for one in rows for start in range(0, one.shape[1], PART_ELEMENTS)]


def _number_marks(values: Array, dtype: DType) -> Marks:
    parts = _parts(values, dtype) if dtype.inexact else values
    least, most = np.minimum.reduce(parts, 1), np.maximum.reduce(parts, 1)
    marks = {"negative_value": least < 0, "all_negative": most < 0}
    if not parts.all():
        marks["zero"] = any_by_case(values == 0)
        if dtype.inexact:
            marks["negative_zero"] = any_by_case((values == 0) & np.signbit(values.real))
    if not dtype.inexact:
        plain = 2 ** PLAIN_BITS[dtype.precision]
        marks["full_width"] = (most > plain) | (least.astype(np.float64) < -plain)
        marks["extreme_value"] = (most == dtype.highest) | (least == (dtype.lowest or dtype.highest))
        return marks
    marks["full_width"] = any_by_case(_extra_bits(parts, dtype))
    sizes = np.abs(parts)
    if not sizes.max() < dtype.highest / 2:
        marks["nan"] = least != least
        marks["infinity"] = any_by_case(sizes == np.inf)
        marks["extreme_value"] = any_by_case((sizes >= dtype.highest / 2) & (sizes < np.inf))
        marks["negative_value"] = any_by_case((parts < 0) & (sizes < np.inf))
    if not sizes.min() >= dtype.tiny:
        marks["subnormal"] = any_by_case((sizes < dtype.tiny) & (sizes > 0))
    return marks


def _parts(values: Array, dtype: DType) -> Array:
    """Rows of inexact values as float64, real and imaginary parts side by side."""
    return np.ascontiguousarray(dtype.widen(values)).view(np.float64)


def _extra_bits(parts: Array, dtype: DType) -> Array:
    return parts.view(np.int64) & ((1 << (53 - PLAIN_BITS[dtype.precision])) - 1)


def reduction_marks(flow: Flow) -> Marks:
    """For a product, a minimum or a maximum."""
    batch = flow.batch
    if flow.reduce == "mul":
        zeros = np.bincount(flow.cell[flow.values == 0], minlength=flow.cells) * flow.touched
        most = zeros.reshape(len(batch), -1).max(axis=1, initial=0)
        return {"zero_factor": most > 0, "two_zero_factors": most > 1}
    out = result(flow).ravel()
    winners = np.bincount(flow.cell[flow.values == out[flow.cell]], minlength=flow.cells)
    marks = {"tie": any_by_case(winners.reshape(flow.out_shape) > 1)}
    if not batch.attrs.get("include_self", True):
        marks["excluded_tie"] = any_by_case((flow.touched & (out == batch.data.ravel())).reshape(flow.out_shape))
    return marks


def any_by_case(marks: Array) -> Array:
    rows: Array = np.logical_or.reduce(marks, _OF_A_CASE[: marks.ndim - 1])
    return rows
