"""Lowering: every op becomes a list of which operand element takes part in which cell of the result."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import prod
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from xcheck.spec.case import Batch
from xcheck.spec.dtypes import Array, DType, Shape
from xcheck.spec.formula_case import FormulaBatch
from xcheck.spec.geometry import TUPLE_AXIS, Axes, Geometry
from xcheck.spec.window import cached_until_judged

# Under "fills" and "drops" a write is lost; a read gives the fill value or zero.
Behaviour: TypeAlias = Literal["wraps", "clamps", "fills", "drops"]


class Reading(NamedTuple):
    """What becomes of an index in [-n, 0), and of one outside [-n, n)."""

    negative: Behaviour
    outside: Behaviour


# Under `raise` an out-of-bounds index has no answer at all; "fills" merely keeps its address harmless.
MODE_READINGS = {
    "raise": Reading("wraps", "fills"),
    "clip": Reading("clamps", "clamps"),
    "wrap": Reading("wraps", "wraps"),
    "fill": Reading("wraps", "fills"),
}


@dataclass(frozen=True)
class Flow:
    """A batch as one flat problem: cell `cell[i]` of the result has `pool[source[i]]` as a participant.

    The pool holds the operands of values, one after the other. A gathered, or an untouched, cell has exactly one
    participant, so gathers and scatters need no separate logic. Writes come last, in index order.
    """

    batch: Batch
    out_shape: Shape  # of the stack of results
    pool: Array
    source: Array
    cell: Array
    moved: int  # how many participants, at the end of the list, are addressed by an index
    reduce: str | None = None  # None if no cell can have two participants
    includes_data: bool = False  # whether each element of the data takes part in its own cell
    outside: Array | None = None  # which of the addressed participants have an out-of-bounds index
    fill: complex = 0  # for a cell with no participant
    factor: Array | None = None  # what each participant is multiplied by; only in a sum
    written_shape: Shape = ()  # of what one case of a subscript writes
    differentiated: "Flow | None" = None  # the flow whose derivative is the right one, if that is another

    @property
    def dtype(self) -> DType:
        return self.batch.dtype

    @property
    def copies(self) -> bool:
        return self.reduce in (None, "assign")

    @cached_property
    def cells(self) -> int:
        return prod(self.out_shape)

    @cached_property
    def values(self) -> Array:
        values: Array = self.pool[self.source]
        if self.factor is None:
            return values
        with np.errstate(all="ignore"):
            if not self.dtype.inexact:
                return np.asarray(values * self.factor.astype(values.dtype))
            return np.where(self.factor == 1, self.dtype.widen(values), self.dtype.widen(values) * self.factor)

    @cached_property
    def counts(self) -> Array:
        """How many participants each cell has."""
        return np.bincount(self.cell, minlength=self.cells)

    @cached_property
    def touched(self) -> Array:
        """Whether an index addresses each cell."""
        return self.marked(self.cell[len(self.cell) - self.moved :])

    def marked(self, cells: Array) -> Array:
        marks = np.zeros(self.cells, bool)
        marks[cells] = True
        return marks

    def keeping(self, kept: Array) -> "Flow":
        """Without the addressed participants that are not marked."""
        keep = np.concatenate([np.ones(len(self.cell) - self.moved, bool), kept])
        factor = None if self.factor is None else self.factor[keep]
        moved = int(kept.sum())
        return replace(self, source=self.source[keep], cell=self.cell[keep], moved=moved, outside=None, factor=factor)

    def split_pool(self, values: Array) -> dict[str, Array]:
        """One value per pool element, as a stack for each operand."""
        parts, start = {}, 0
        for name in self.batch.program.having("values"):
            stack = self.batch.operands[name]
            parts[name] = values[start : start + stack.size].reshape(stack.shape)
            start += stack.size
        return parts


def pool_of(batch: Batch) -> Array:
    stacks = [batch.operands[name].ravel() for name in batch.program.having("values")]
    return stacks[0] if len(stacks) == 1 else np.concatenate(stacks)


def flat_take(batch: Batch, address: Array) -> Flow:
    """`address` has the shape of the stack of results, and holds positions in the stack of data."""
    return Flow(batch, address.shape, pool_of(batch), address.ravel(), np.arange(address.size), address.size)


def flat_scatter(batch: Batch, address: Array, update: Array, reduce: str, include_self: bool = True) -> Flow:
    """Element `update[i]` of the stack of updates goes to element `address[i]` of the stack of data."""
    data = batch.data
    if includes_data := reduce != "assign" and include_self:
        kept = np.arange(data.size)
    else:
        untouched = np.ones(data.size, bool)
        untouched[address] = False
        kept = untouched.nonzero()[0]
    source, cell = np.concatenate([kept, update + data.size]), np.concatenate([kept, address])
    return Flow(batch, data.shape, pool_of(batch), source, cell, address.size, reduce, includes_data)


def lower(batch: FormulaBatch, reading: Reading | None = None) -> Flow:
    """Lower a batch with valid shapes. Without `reading`, the attribute `mode` says how indices are read."""
    return _lower(batch, reading or MODE_READINGS[batch.attrs["mode"]])


@cached_until_judged
def _lower(batch: FormulaBatch, reading: Reading) -> Flow:
    address, lost, outside, fill = _addresses(batch, reading)
    if batch.updates is None:
        place = np.arange(address.size)
    else:
        place = update_positions(batch.updates.shape, batch.geometry.moved_shape)
    if lost is not None:
        address, place, outside = address[~lost], place[~lost], None if outside is None else outside[~lost]
    if batch.updates is None:
        out_shape = (len(batch), *batch.geometry.out_shape)
        return Flow(batch, out_shape, batch.data.ravel(), address, place, address.size, outside=outside, fill=fill)
    flow = flat_scatter(batch, address, place, batch.reduce, batch.attrs["include_self"])
    if "alpha" in batch.attrs:
        flow = replace(flow, factor=np.where(flow.source < batch.data.size, 1, batch.attrs["alpha"]))
    return flow if outside is None else replace(flow, outside=outside)


def index_components(batch: FormulaBatch) -> list[Array]:
    """The indices, split into one stack for each component of a tuple."""
    axes = batch.geometry.skeleton.indices
    if TUPLE_AXIS not in axes:
        return [batch.indices]
    return list(np.moveaxis(batch.indices, 1 + axes.index(TUPLE_AXIS), 0))


def as_int64(indices: Array) -> Array:
    """Saturating, so that a huge unsigned index does not turn negative."""
    if indices.dtype == np.uint64:
        indices = np.minimum(indices, np.uint64(2**63 - 1))
    return indices.astype(np.int64, copy=False)


def plain_addresses(batch: FormulaBatch, reading: Reading | None) -> Array | None:
    """The flat address in the data of all that is moved. None if an index is out of bounds, and that matters."""
    address, lost, outside, _ = _addresses(batch, reading or MODE_READINGS[batch.attrs["mode"]])
    if lost is not None or (outside is not None and batch.derivative):
        return None
    return address.astype(np.int32) if batch.data.size < 2**31 else address


def _addresses(batch: FormulaBatch, reading: Reading) -> tuple[Array, Array | None, Array | None, complex]:
    """For everything moved: its flat address in the stack of data, whether it is lost, whether it is outside."""
    geometry = batch.geometry
    skeleton = geometry.skeleton
    shape = (len(batch), *geometry.moved_shape)
    address, strides = _lane_addresses(geometry, len(batch))
    order, spread = _alignment(skeleton.indices, skeleton.moved)
    lost = outside = None
    for given, bound, stride in zip(index_components(batch), geometry.bounds, strides, strict=True):
        given = given.transpose(order)[spread]
        index = as_int64(given)
        if index.size and index.view(np.uint64).max() >= bound:  # as unsigned, a negative index is large too
            index, lost_here, outside_here = _normalise(given, bound, reading)
            lost = lost_here if lost is None else lost | lost_here
            outside = outside_here if outside is None else outside | outside_here
        address = address + index * stride
    fill = _fill_value(batch.dtype) if reading.outside == "fills" else 0
    return _flat(address, shape), _mask(lost, shape), _mask(outside, shape), fill


def _flat(array: Array, shape: Shape) -> Array:
    return (array if array.shape == shape else np.broadcast_to(array, shape)).ravel()


def _mask(marks: Array | None, shape: Shape) -> Array | None:
    return _flat(marks, shape) if marks is not None and marks.any() else None


def _lane_addresses(geometry: Geometry, cases: int) -> tuple[Array, list[int]]:
    """The addresses that index 0 would give, and the stride of each indexed axis."""
    moved = geometry.skeleton.moved
    address: Array | int = 0
    strides, stride = [], 1
    for axis, length in reversed(geometry.data.items()):
        if axis not in geometry.moved:
            strides.append(stride)
        elif length != 1:
            steps = np.arange(geometry.moved[axis]) * stride
            address = address + steps.reshape((len(steps),) + (1,) * (len(moved) - 1 - moved.index(axis)))
        stride *= length
    return address + (np.arange(cases) * stride).reshape((cases,) + (1,) * len(moved)), strides[::-1]


@lru_cache(maxsize=4096)
def _alignment(indices: Axes, moved: Axes) -> tuple[list[int], tuple[slice | None, ...]]:
    """The transposition and the new axes that line a stack of index components up with what is moved."""
    own = [axis for axis in indices if axis != TUPLE_AXIS]
    order = [0, *(1 + own.index(axis) for axis in moved if axis in own)]
    return order, (slice(None), *(slice(None) if axis in own else None for axis in moved))


def _normalise(given: Array, bound: int, reading: Reading) -> tuple[Array, Array, Array]:
    index = as_int64(given)
    outside = (index >= bound) | (index < -bound)
    lost = np.full(index.shape, bound == 0)
    if bound == 0:
        return np.zeros_like(index), lost, outside
    wrapped = (given % np.uint64(bound)).astype(np.int64) if given.dtype == np.uint64 else index % bound
    result = wrapped
    for behaviour, where in ((reading.negative, (index < 0) & ~outside), (reading.outside, outside)):
        if behaviour == "clamps":
            result = np.where(where, np.where(index < 0, 0, bound - 1), result)
        elif behaviour != "wraps":
            lost |= where
    return result, lost, outside


def update_positions(updates: Shape, moved: Shape) -> Array:
    """The flat position in the stack of updates of each write, after the corner or the broadcast."""
    positions = np.arange(prod(updates))
    if updates[1:] == moved:
        return positions
    stack = positions.reshape(updates[:1] + (1,) * (len(moved) + 1 - len(updates)) + updates[1:])
    return _flat(stack[(slice(None), *map(slice, moved))], (updates[0], *moved))


def _fill_value(dtype: DType) -> complex:
    return np.nan if dtype.inexact else dtype.lowest or dtype.highest
