"""The meaning of the steps that index nothing: moves, exact arithmetic, and arrays made inside the program."""

from collections.abc import Callable
from functools import partial

import numpy as np

from xcheck.programs.state import State, Tensor, axis_of, view_of
from xcheck.programs.steps import Unfit
from xcheck.spec.dtypes import DTYPES, Array, DType, Shape
from xcheck.spec.program import Step


def _lengths(state: State, step: Step) -> Shape:
    lengths = list(map(state.number, step.attrs["shape"]))
    if any(length % 1 for length in lengths):
        raise Unfit("a length must be a whole number")
    return tuple(map(int, lengths))


def _moved(state: State, x: Tensor, nodes: Array) -> Tensor:
    state.reserve(nodes.shape[1:])
    return Tensor(nodes, x.dtype)


def _transpose(state: State, step: Step, x: Tensor) -> Tensor:
    if len(x.shape) < 2:
        raise Unfit("the array must have rank 2 or more")
    return view_of(x, x.nodes.swapaxes(1, -1))


def _reshape(state: State, step: Step, x: Tensor) -> Tensor:
    first = x.nodes[0, ...]
    nodes = x.nodes.reshape(state.cases, *first.reshape(_lengths(state, step)).shape)
    if state.dataflow.is_operand_memory(step.arguments[0]) and first.flags.c_contiguous:
        return view_of(x, nodes)
    return _moved(state, x, nodes.copy())._replace(view="maybe")


def _expand(state: State, step: Step, x: Tensor) -> Tensor:
    nodes = state.spread(x, _lengths(state, step))
    if nodes.size == x.nodes.size:
        raise Unfit("it must repeat the array along some axis")
    return view_of(x, nodes)


def _flip(state: State, step: Step, x: Tensor) -> Tensor:
    return _moved(state, x, np.flip(x.nodes, 1 + axis_of(step, x)))


def _roll(state: State, step: Step, x: Tensor) -> Tensor:
    return _moved(state, x, np.roll(x.nodes, step.attrs["shift"], 1 + axis_of(step, x)))


def _copy(state: State, step: Step, x: Tensor) -> Tensor:
    return _moved(state, x, x.nodes)


def _concatenate(state: State, step: Step, x: Tensor, y: Tensor) -> Tensor:
    return _moved(state, x, np.concatenate([x.nodes, y.nodes], 1 + axis_of(step, x)))


def where(state: State, step: Step, m: Tensor, x: Tensor, y: Tensor) -> Tensor:
    mask, chosen, other = state.together(m, x, y)
    return Tensor(np.where(state.tape.values[mask], chosen, other), x.dtype)


def _cast(state: State, step: Step, x: Tensor) -> Tensor:
    dtype = DTYPES[step.attrs["dtype"]]
    if dtype == x.dtype:  # some frameworks would return the array itself
        raise Unfit(f"the array is {dtype.name} already")
    state.reserve(x.shape)
    result = state.computed(state.values(x), dtype)
    state.tape.link([(result.nodes, x.nodes, 1)] if dtype.inexact else [])
    return result


def _sum(state: State, step: Step, x: Tensor) -> Tensor:
    axis, values = 1 + axis_of(step, x), state.values(x)
    result = state.computed(values.sum(axis), x.dtype, np.abs(values).sum(axis))
    state.tape.link([(np.expand_dims(result.nodes, axis), x.nodes, 1)])
    return result


def add(state: State, step: Step, x: Tensor, y: Tensor, sign: int = 1) -> Tensor:
    first, second = state.together(x, y)
    left, right = state.tape.values[first], state.tape.values[second]
    result = state.computed(left + sign * right, x.dtype, np.abs(left) + np.abs(right))
    state.tape.link([(result.nodes, first, 1), (result.nodes, second, sign)])
    return result


def _multiply(state: State, step: Step, x: Tensor, y: Tensor) -> Tensor:
    first, second = state.together(x, y)
    left, right = state.tape.values[first], state.tape.values[second]
    result = state.computed(left * right, x.dtype)
    state.tape.link([(result.nodes, first, right), (result.nodes, second, left)])
    return result


def _remainder(state: State, step: Step, x: Tensor, c: Tensor) -> Tensor:
    if x.dtype.inexact or (divisor := state.values(c)[0]) < 1:
        raise Unfit("% takes integers and a positive number")
    state.reserve(x.shape)
    return state.computed(state.values(x) % divisor, x.dtype)


def _greater(state: State, step: Step, x: Tensor, c: Tensor) -> Tensor:
    state.reserve(x.shape)
    return state.computed(state.values(x) > state.values(c)[0], DTYPES["bool"])


def _in_each_case(state: State, values: Array, dtype: DType) -> Tensor:
    return Tensor(state.tape.add(np.broadcast_to(values, (state.cases, *values.shape))), dtype)


def _arange(state: State, step: Step, c: float) -> Tensor:
    if c % 1 or c < 1:
        raise Unfit("the length must be a positive whole number")
    state.reserve((int(c),))
    return _in_each_case(state, np.arange(c), DTYPES["int64"])


def _full_like(state: State, step: Step, x: Tensor, c: Tensor) -> Tensor:
    return Tensor(state.spread(c, x.shape), x.dtype)


def _array(state: State, step: Step) -> Tensor:
    return _in_each_case(state, np.array(step.attrs["values"], np.float64), DTYPES[step.attrs["dtype"]])


HELPERS: dict[str, Callable[..., Tensor]] = {
    "transpose": _transpose,
    "reshape": _reshape,
    "expand": _expand,
    "flip": _flip,
    "roll": _roll,
    "copy": _copy,
    "concatenate": _concatenate,
    "where": where,
    "cast": _cast,
    "sum": _sum,
    "add": add,
    "subtract": partial(add, sign=-1),
    "multiply": _multiply,
    "remainder": _remainder,
    "greater": _greater,
    "arange": _arange,
    "full_like": _full_like,
    "array": _array,
}
