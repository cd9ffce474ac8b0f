"""The meaning of the steps that index. Each gives flat addresses, which a read takes from and a write goes to."""

import math
from collections.abc import Callable

import numpy as np

from xcheck.programs.helpers import add, where
from xcheck.programs.state import INEXACT, State, Tensor, axis_of, view_of
from xcheck.programs.steps import Unfit, indices_of
from xcheck.spec.dtypes import Array
from xcheck.spec.program import Key, Step


def _indices(state: State, name: str, length: int) -> Array:
    indices = state.values(state.tensors[name]).astype(np.int64)
    state.bounds[name] = min(length, state.bounds.get(name, length))
    state.mark("negative_index", indices < 0)
    state.leave_open("an index is out of bounds", (indices < -length) | (indices >= length))
    return np.asarray(indices % length)


def _positions(x: Tensor) -> Array:
    return np.arange(math.prod(x.shape)).reshape(x.shape)


def _of_each_case(state: State, addresses: list[Array]) -> Array:
    stack = np.stack(addresses)
    ordered = np.sort(stack.reshape(state.cases, -1))
    state.mark("duplicate_index", ordered[:, 1:] == ordered[:, :-1])
    return stack


def _by_key(state: State, x: Tensor, key: Key) -> Array:
    indexed = [item for item in key if item is not None and item is not ...]
    if len(indexed) > len(x.shape):
        raise Unfit(f"the key has more items than the array has axes, which is {len(x.shape)}")
    before = sum(item is not None for item in key[: key.index(...)]) if ... in key else len(indexed)
    lengths = [*x.shape[:before], *x.shape[len(x.shape) - len(indexed) + before :]]
    named = [(item, length) for item, length in zip(indexed, lengths, strict=True) if isinstance(item, str)]
    positions = _positions(x)
    if not named:
        return np.broadcast_to(picked := positions[key], (state.cases, *np.shape(picked)))
    arrays = [_indices(state, name, length) for name, length in named]
    others = positions.size // math.prod(length for _, length in named)
    state.reserve((others, *np.broadcast_shapes(*(one.shape[1:] for one in arrays))))

    def key_of(row: int) -> Key:
        own = iter(arrays)
        return tuple(next(own)[row, ...] if isinstance(item, str) else item for item in key)

    return _of_each_case(state, [positions[key_of(row)] for row in range(state.cases)])


def _by_slices(state: State, step: Step, x: Tensor, i: Tensor) -> Array:
    if len(i.shape) != 1:
        raise Unfit("the indices must have rank 1")
    return _by_key(state, x, (*[slice(None)] * axis_of(step, x), step.arguments[1]))


def _by_elements(state: State, step: Step, x: Tensor, i: Tensor) -> Array:
    axis, positions = axis_of(step, x), _positions(x)
    if (len(i.shape), *i.shape[:axis], *i.shape[axis + 1 :]) != (len(x.shape), *x.shape[:axis], *x.shape[axis + 1 :]):
        raise Unfit(f"off the axis, indices of shape {i.shape} must match the array's {x.shape}")
    state.reserve(i.shape)
    indices = _indices(state, step.arguments[1], x.shape[axis])
    return _of_each_case(state, list(np.take_along_axis(positions[None], indices, 1 + axis)))


def _read(state: State, x: Tensor, addresses: Array) -> Tensor:
    nodes = np.take_along_axis(x.nodes.reshape(state.cases, -1), addresses.reshape(state.cases, -1), 1)
    return Tensor(nodes.reshape(addresses.shape), x.dtype)


def _write(state: State, x: Tensor, addresses: Array, v: Tensor, reduce: str = "assign") -> Tensor:
    if not addresses.size:
        raise Unfit("it writes nothing")
    state.reserve(x.shape)
    nodes, values = x.nodes.flatten(), state.tape.values
    sources = state.spread(v, addresses.shape[1:]).reshape(state.cases, -1)
    cells = addresses.reshape(state.cases, -1) + np.arange(state.cases)[:, None] * math.prod(x.shape)
    own, given = values[nodes], values[sources]
    if reduce == "add":
        sums = own + np.bincount(cells.ravel(), given.ravel(), nodes.size)
        bound = np.abs(own) + np.bincount(cells.ravel(), np.abs(given).ravel(), nodes.size)
        result = state.computed(sums.reshape(x.nodes.shape), x.dtype, bound.reshape(x.nodes.shape))
        state.tape.link([(result.nodes, x.nodes, 1), (result.nodes.ravel()[cells], sources, 1)])
        return result
    if reduce == "assign":
        nodes[cells] = sources
        is_repeated = np.bincount(cells.ravel())[cells] > 1
        rivals = is_repeated if state.has_gradient else is_repeated & (values[nodes[cells]] != given)
        state.leave_open("it writes to one place twice", rivals)
    else:
        best = own.copy()
        (np.maximum if reduce == "max" else np.minimum).at(best, cells, given)
        wins = given == best[cells]
        winners = np.bincount(cells[wins], minlength=nodes.size) + (own == best)
        state.leave_open("a tie has no one gradient", (winners > 1) & state.has_gradient)
        state.leave_open(INEXACT, np.isnan(best))
        nodes[cells[wins]] = sources[wins]
    return Tensor(nodes.reshape(x.nodes.shape), x.dtype)


def _write_whole(state: State, step: Step, x: Tensor, addresses: Array, v: Tensor) -> Tensor:
    if v.shape != addresses.shape[1:]:
        raise Unfit(f"the values must have the shape {addresses.shape[1:]}, not {v.shape}")
    return _write(state, x, addresses, v, step.attrs["reduce"])


def _subscript(state: State, step: Step, x: Tensor) -> Tensor:
    addresses = _by_key(state, x, key := step.attrs["key"])
    return _read(state, x, addresses) if indices_of(step) else view_of(x, x.nodes[(slice(None), *key)])


def _assign(state: State, step: Step, x: Tensor, v: Tensor) -> Tensor:
    return _write(state, x, _by_key(state, x, step.attrs["key"]), v)


def _add_at(state: State, step: Step, x: Tensor, v: Tensor) -> Tensor:
    addresses = _by_key(state, x, step.attrs["key"])
    return _write(state, x, addresses, add(state, step, _read(state, x, addresses), v))


def _take(state: State, step: Step, x: Tensor, i: Tensor) -> Tensor:
    return _read(state, x, _by_slices(state, step, x, i))


def _take_along_axis(state: State, step: Step, x: Tensor, i: Tensor) -> Tensor:
    return _read(state, x, _by_elements(state, step, x, i))


def _index_put(state: State, step: Step, x: Tensor, i: Tensor, v: Tensor) -> Tensor:
    return _write(state, x, _by_key(state, x, (step.arguments[1],)), v, step.attrs["reduce"])


def _scatter(state: State, step: Step, x: Tensor, i: Tensor, v: Tensor) -> Tensor:
    return _write_whole(state, step, x, _by_slices(state, step, x, i), v)


def _put_along_axis(state: State, step: Step, x: Tensor, i: Tensor, v: Tensor) -> Tensor:
    return _write_whole(state, step, x, _by_elements(state, step, x, i), v)


def _masked_fill(state: State, step: Step, x: Tensor, m: Tensor, c: Tensor) -> Tensor:
    return where(state, step, Tensor(state.spread(m, x.shape), m.dtype), c, x)


INDEXING: dict[str, Callable[..., Tensor]] = {
    "subscript": _subscript,
    "assign": _assign,
    "add_at": _add_at,
    "take": _take,
    "take_along_axis": _take_along_axis,
    "index_put": _index_put,
    "scatter": _scatter,
    "put_along_axis": _put_along_axis,
    "masked_fill": _masked_fill,
}
