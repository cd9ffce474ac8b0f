from __future__ import annotations

from typing import Any

import numpy as np

UFUNCS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


def version() -> str:
    return np.__version__


def to_tensor(array: Any, device: str) -> Any:
    if device != "cpu":
        raise ValueError("NumPy runs on the CPU only")
    return array


def to_numpy(tensor: Any) -> Any:
    return np.asarray(tensor)


def swap_ends(tensor: Any) -> Any:
    return tensor.swapaxes(0, -1)


def broadcast(tensor: Any, shape: tuple[int, ...]) -> Any:
    return np.lib.stride_tricks.as_strided(tensor, shape, np.broadcast_to(tensor, shape).strides)


def copy(tensor: Any) -> Any:
    return tensor.copy()


def looped(function: Any) -> Any:
    return lambda *stacks: np.stack([function(*(one[row, ...] for one in stacks)) for row in range(len(stacks[0]))])


def along(data: Any, indices: Any, axis: int) -> Any:
    return (slice(None),) * range(data.ndim)[axis] + (indices,)


def components(indices: Any) -> Any:
    return tuple(np.moveaxis(indices, -1, 0))


def take(data: Any, indices: Any, axis: int | None, mode: Any) -> Any:
    return np.take(data, indices, axis, mode=mode)


def take_out(data: Any, indices: Any, axis: int | None, mode: Any, out_shape: tuple[int, ...]) -> Any:
    out = np.ones(out_shape, data.dtype)
    np.take(data, indices, axis, out=out, mode=mode)
    return out


def take_along_axis(data: Any, indices: Any, axis: int) -> Any:
    return np.take_along_axis(data, indices, axis)


def get_along(data: Any, indices: Any, axis: int) -> Any:
    return data[along(data, indices, axis)]


def get_tuples(data: Any, indices: Any) -> Any:
    return data[components(indices)]


def put(data: Any, indices: Any, updates: Any, mode: Any) -> Any:
    np.put(data, indices, updates, mode)
    return data


def put_scalar(data: Any, indices: Any, updates: Any, mode: Any) -> Any:
    np.put(data, indices, updates.item(), mode)
    return data


def put_along_axis(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    np.put_along_axis(data, indices, updates, axis)
    return data


def set_along(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data[along(data, indices, axis)] = updates
    return data


def set_tuples(data: Any, indices: Any, updates: Any) -> Any:
    data[components(indices)] = updates
    return data


def ufunc_at_along(data: Any, indices: Any, updates: Any, axis: int, reduce: str) -> Any:
    UFUNCS[reduce].at(data, along(data, indices, axis), updates)
    return data


def ufunc_at_tuples(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    UFUNCS[reduce].at(data, components(indices), updates)
    return data


def read(data: Any, key: Any) -> Any:
    return data[key]


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    if access == "iadd":
        data[key] += updates
    else:
        data[key] = updates.item() if access == "fill" else updates
    return data


def compress(data: Any, mask: Any, axis: int) -> Any:
    return np.compress(mask, data, axis)
