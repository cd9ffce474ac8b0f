"""A large case as small ones that share no element of the data. The oracle's working arrays then stay small.

Each part is a call on flat arrays. What no index names is in no part, and costs only a copy or a comparison.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import ceil, prod
from typing import NamedTuple, TypeAlias

import numpy as np

from xcheck.oracle.comparison import identical
from xcheck.oracle.flow import Reading, plain_addresses, update_positions
from xcheck.spec.case import COTANGENT
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.formula_case import FormulaBatch
from xcheck.spec.ops import load_op

# Stacks, named "out" or after the operand whose gradient they are. A name may have a prefix that ends in a slash.
Stacks: TypeAlias = dict[str, Array]

PART_ELEMENTS = 2**15
LEAST_SPLIT = 8 * PART_ELEMENTS
_KEPT_ATTRIBUTES = ("reduce", "include_self", "alpha")
_SPARSE = 4  # data with this many elements for each that is moved


class Part(NamedTuple):
    batch: FormulaBatch
    places: dict[str, Array | slice]  # where its data, its updates and its result lie in those of the whole, flattened


def parts_of(batch: FormulaBatch, reading: Reading | None = None) -> Iterator[Part] | None:
    """None if it is small, has an index that addresses nothing, or its derivative cannot be told part by part."""
    if len(batch) > 1 or not batch.is_valid or batch.derivative in ("forward_mode", "second_order"):
        return None
    moved = batch.geometry.moved_shape
    if max(batch.data.size, prod(moved)) < LEAST_SPLIT or not prod(moved):
        return None
    if batch.derivative and batch.shapes.get("updates", moved) != moved:
        return None
    address = plain_addresses(batch, reading)
    return None if address is None else _gathers(batch, address) if batch.updates is None else _scatters(batch, address)


def whole_outputs(
    batch: FormulaBatch, outputs_of: Callable[[FormulaBatch], Stacks], reading: Reading | None = None
) -> Stacks:
    """What `outputs_of` gives, put together from the parts if there are any."""
    if (parts := parts_of(batch, reading)) is None:
        return outputs_of(batch)
    whole: Stacks = {}
    for part in parts:
        for name, stack in outputs_of(part.batch).items():
            if name not in whole:
                whole[name] = np.full(_shape_of(name, batch), _unnamed(name, batch), stack.dtype)
            whole[name].ravel()[part.places[name]] = stack.ravel()
    return whole


def passes_in_parts(
    batch: FormulaBatch, outputs: Stacks, passes: Callable[[FormulaBatch, Stacks], bool], reading: Reading | None = None
) -> bool:
    """False also if it has no parts. Only the whole tells what is wrong."""
    names = {key: key.rpartition("/")[2] for key in outputs}
    parts = parts_of(batch, reading)
    if parts is None or any(outputs[key].shape != _shape_of(names[key], batch) for key in names):
        return False
    flat = {key: stack.ravel() for key, stack in outputs.items()}
    right = {key: identical(stack, _unnamed(names[key], batch)).ravel() for key, stack in outputs.items()}
    for part in parts:
        if not passes(part.batch, {key: flat[key][part.places[name]][None] for key, name in names.items()}):
            return False
        for key, name in names.items():
            right[key][part.places[name]] = True
    return all(marks.all() for marks in right.values())


def _shape_of(output: str, batch: FormulaBatch) -> Shape:
    return (1, *batch.geometry.out_shape) if output == "out" else batch.operands[output].shape


def _unnamed(output: str, batch: FormulaBatch) -> Array:
    """What an output holds where no index points."""
    if batch.updates is None or output == "updates":
        return np.zeros((), batch.data.dtype)
    return batch.data if output == "out" else batch.operands[COTANGENT]


def _gathers(batch: FormulaBatch, address: Array) -> Iterator[Part]:
    op, data = load_op("take"), batch.data.reshape(1, -1)
    if batch.cotangent is None:  # nothing is summed, so the parts may share the data
        for reads in (slice(start, start + PART_ELEMENTS) for start in range(0, len(address), PART_ELEMENTS)):
            yield Part(FormulaBatch.of(op, op.complete({}), data, address[None, reads]), {"out": reads})
        return
    cotangent = batch.cotangent.reshape(1, -1)
    for moves, cells, indices in _by_range(address, data.size):
        operands = data[:, cells], indices[None], None, cotangent[:, moves]
        part = FormulaBatch.of(op, op.complete({}), *operands, batch.derivative, batch.wrt)
        yield Part(part, {"out": moves, "data": cells})


def _scatters(batch: FormulaBatch, address: Array) -> Iterator[Part]:
    op, moved, updates = load_op("put_along_axis"), batch.geometry.moved_shape, batch.operands["updates"]
    attrs = op.complete({}) | {name: value for name, value in batch.attrs.items() if name in _KEPT_ATTRIBUTES}
    if updates.shape[1:] != moved:
        updates = updates.ravel()[update_positions(updates.shape, moved)]
    data, updates = batch.data.reshape(1, -1), updates.reshape(1, -1)
    cotangent = None if batch.cotangent is None else batch.cotangent.reshape(1, -1)
    for moves, cells, indices in _by_range(address, data.size):
        operands = data[:, cells], indices[None], updates[:, moves], None if cotangent is None else cotangent[:, cells]
        part = FormulaBatch.of(op, attrs, *operands, batch.derivative, batch.wrt)
        yield Part(part, {"out": cells, "data": cells, "updates": moves})


def _by_range(address: Array, size: int) -> Iterator[tuple[Array, Array | slice, Array]]:
    """For each range of the data: the moves that address it, in order; its cells; and each move's among those."""
    count = min(ceil(len(address) / PART_ELEMENTS), 2**16 - 1)
    width = ceil(size / count)
    ranges = np.floor_divide(address, width, out=np.empty(len(address), np.uint16), casting="unsafe")
    order = ranges.argsort(kind="stable")  # for 16 bits, NumPy sorts by radix
    ends = np.searchsorted(ranges[order], np.arange(count + 1, dtype=np.uint16))
    for number, (start, end) in enumerate(pairwise(ends)):
        moves = order[start:end]
        if _SPARSE * len(moves) >= width:
            yield moves, slice(number * width, (number + 1) * width), address[moves] - number * width
        elif len(moves):
            yield moves, *np.unique(address[moves], return_inverse=True)
