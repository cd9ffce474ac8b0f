"""The arrays of a running program, and what the meanings of all steps are built from."""

import math
from typing import NamedTuple

import numpy as np

from xcheck.programs.dataflow import Dataflow, View
from xcheck.programs.steps import LENGTH, Unfit
from xcheck.programs.tape import Tape
from xcheck.spec.dtypes import Array, DType, Shape
from xcheck.spec.program import Step

MAX_ELEMENTS = 2**22  # that a run may hold, over all its arrays
INEXACT = "its arithmetic is not exact. Use small whole numbers."
_GRAIN = 4  # every computed float is a whole number of quarters
_MOST_BITS = 30


class Tensor(NamedTuple):
    nodes: Array
    dtype: DType
    view: View | None = None

    @property
    def shape(self) -> Shape:
        return self.nodes.shape[1:]


def _is_expanded(nodes: Array) -> bool:
    return any(stride == 0 and length > 1 for stride, length in zip(nodes.strides[1:], nodes.shape[1:], strict=True))


def view_of(x: Tensor, nodes: Array) -> Tensor:
    is_contiguous = nodes[0, ...].flags.c_contiguous
    return Tensor(nodes, x.dtype, "expanded" if _is_expanded(nodes) else "contiguous" if is_contiguous else "strided")


def axis_of(step: Step, x: Tensor) -> int:
    if not -len(x.shape) <= step.attrs["axis"] < len(x.shape):
        raise Unfit(f"an array of rank {len(x.shape)} has no axis {step.attrs['axis']}")
    return int(step.attrs["axis"] % len(x.shape))


class State:
    def __init__(self, cases: int, has_gradient: bool, dataflow: Dataflow) -> None:
        self.cases, self.has_gradient, self.dataflow = cases, has_gradient, dataflow
        self.tape = Tape()
        self.tensors: dict[str, Tensor] = {}
        self.bounds: dict[str, int] = {}  # for each index array, the shortest axis that it addresses
        self.marks: dict[str, Array] = {}  # for each feature of the values, the cases that have it
        self.open: dict[str, Array] = {}  # for each reason, the cases that have no single right answer
        self._elements = 0

    def values(self, tensor: Tensor) -> Array:
        return np.asarray(self.tape.values[tensor.nodes])

    def number(self, text: str) -> float:
        if length := LENGTH.fullmatch(text):
            return self.tensors[length[1]].shape[int(length[2])]
        return float(text)

    def reserve(self, shape: Shape) -> None:
        """Comes before an array is made, so that a huge one is refused at once."""
        self._elements += self.cases * math.prod(shape)
        if self._elements > MAX_ELEMENTS:
            raise Unfit(f"its arrays are past the limit of {MAX_ELEMENTS:,} elements in all")

    def mark(self, feature: str, where: Array) -> None:
        self._note(self.marks, feature, where)

    def leave_open(self, reason: str, where: Array) -> None:
        self._note(self.open, reason, where)

    def _note(self, notes: dict[str, Array], name: str, where: Array) -> None:
        if where.any():
            notes[name] = np.asarray(where.reshape(self.cases, -1).any(axis=1) | notes.get(name, False))

    def check_exact(self, values: Array, bound: Array, dtype: DType) -> None:
        """`bound` is the sum of the terms' magnitudes: if it fits the dtype, no order of summation rounds."""
        grain = _GRAIN if dtype.inexact else 1
        fits = np.abs(bound) * grain < 2 ** min(dtype.precision, _MOST_BITS)
        self.leave_open(INEXACT, ~fits | (np.rint(values * grain) != values * grain))

    def computed(self, values: Array, dtype: DType, bound: Array | None = None) -> Tensor:
        if dtype.kind != "bool":
            self.check_exact(values, values if bound is None else bound, dtype)
        return Tensor(self.tape.add(values), dtype)

    def spread(self, tensor: Tensor, shape: Shape) -> Array:
        """Its nodes, broadcast in each case."""
        self.reserve(shape)
        if tensor.shape == shape:
            return tensor.nodes
        if len(tensor.shape) > len(shape) or np.broadcast_shapes(tensor.shape, shape) != shape:
            raise Unfit(f"the shape {tensor.shape} does not broadcast to {shape}")
        aligned = tensor.nodes[(slice(None), *[None] * (len(shape) - len(tensor.shape)))]
        return np.broadcast_to(aligned, (self.cases, *shape))

    def together(self, *tensors: Tensor) -> list[Array]:
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
        return [self.spread(tensor, shape) for tensor in tensors]
