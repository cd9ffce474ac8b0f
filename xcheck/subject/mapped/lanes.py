"""A mapped case as a loop. Each turn of the loop, a *lane*, is an ordinary case, and its results lie along axis 0."""

from collections.abc import Callable

import numpy as np

from xcheck.spec.case import COTANGENT, Batch, Inputs
from xcheck.spec.dtypes import Array
from xcheck.spec.vocabulary import GROUPS, Features
from xcheck.subject.protocol import Draw

Axes = dict[str, int]
Ruler = Callable[[Batch], Draw | None]  # gives the cases that may be run
OWN_FEATURES = frozenset(GROUPS["vmap"])


def axis_of(inputs: Inputs, name: str) -> int | None:
    return 0 if name == COTANGENT else inputs.mapped.get(name)


def lane_count(inputs: Inputs) -> int:
    name, axis = next(iter(inputs.mapped.items()))
    return inputs.shapes[name][axis]


def by_lane(stack: Array, axis: int) -> Array:
    """A stack of mapped arrays as one of their lanes, case after case."""
    lanes = np.moveaxis(stack, 1 + axis, 1)
    return lanes.reshape(len(lanes) * lanes.shape[1], *lanes.shape[2:])


def by_case(stack: Array, lanes: int, axis: int) -> Array:
    return np.moveaxis(stack.reshape(len(stack) // lanes, lanes, *stack.shape[1:]), 1, 1 + axis)


def unrolled(batch: Batch, kind: type[Batch]) -> Batch:
    operands = {
        name: stack.repeat(lane_count(batch), 0) if (axis := axis_of(batch, name)) is None else by_lane(stack, axis)
        for name, stack in batch.operands.items()
    }
    return kind(batch.program, operands, batch.derivative, batch.wrt)


def rolled(loop: Batch, lanes: int, axes: Axes) -> Batch:
    """Each run of so many rows becomes one case. An operand that is not mapped is that of the first of them."""
    axes = {name: min(axis, len(loop.shapes[name])) for name, axis in axes.items() if name in loop.operands}
    operands = {}
    for name, stack in loop.operands.items():
        axis, stack = 0 if name == COTANGENT else axes.get(name), stack[: len(stack) // lanes * lanes]
        operands[name] = (stack[::lanes] if axis is None else by_case(stack, lanes, axis)).copy()
    return Batch(loop.program, operands, loop.derivative, loop.wrt, mapped=axes)


def mappable(inputs: Inputs) -> list[str]:
    """Offsets, and a mask in a key, decide the shape of the result."""
    program = inputs.program
    return program.having("values", "indices") + (program.having("mask") if program.key is None else [])


def feature_of(inputs: Inputs, name: str) -> str:
    """That this operand is mapped."""
    data, *updates = inputs.program.having("values")
    return f"mapped_{'data' if name == data else 'updates' if name in updates else 'indices'}"


def mapping_features(inputs: Inputs) -> Features:
    features = {feature_of(inputs, name) for name in inputs.mapped}
    further = {
        "shared_data": "mapped_data" not in features,
        "shared_gradient": not inputs.mapped.keys() >= set(inputs.wrt),
        "mapped_inner_axis": any(inputs.mapped.values()),
        "several_lanes": lane_count(inputs) > 1,
    }
    return frozenset([*features, *filter(further.get, further)])
