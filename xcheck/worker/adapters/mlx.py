from __future__ import annotations

from typing import Any

import mlx.core as mx
import numpy as np

METHODS = {"add": "add", "mul": "multiply", "min": "minimum", "max": "maximum"}


def version() -> str:
    return str(mx.__version__)


def devices() -> list[str]:
    return ["cpu", "gpu"] if mx.is_available(mx.Device(mx.gpu)) else ["cpu"]


def prepare(device: str) -> None:
    if device not in devices():
        raise ValueError(f"MLX sees only: {', '.join(devices())}")
    mx.set_default_device(getattr(mx, device))


def synchronize(tensor: Any) -> None:
    mx.eval(tensor)


def to_tensor(array: Any, device: str) -> Any:
    return mx.array(array, mx.bool_ if array.dtype == bool else getattr(mx, array.dtype.name))  # or float64 is narrowed


def to_numpy(tensor: Any) -> Any:
    mx.eval(tensor)  # NumPy would hide an error of this
    return np.array(tensor.astype(mx.float32) if is_bfloat16(tensor) else tensor)


def to_bfloat16(tensor: Any) -> Any:
    return tensor.astype(mx.bfloat16)


def is_bfloat16(tensor: Any) -> bool:
    return bool(tensor.dtype == mx.bfloat16)


def swap_ends(tensor: Any) -> Any:
    return tensor.swapaxes(0, -1)


def broadcast(tensor: Any, shape: tuple[int, ...]) -> Any:
    return mx.broadcast_to(tensor, shape)


def copy(tensor: Any) -> Any:
    return mx.array(tensor)


def vmap(function: Any, axes: tuple[int | None, ...]) -> Any:
    return mx.vmap(function, axes)


def vjp(function: Any, *primals: Any) -> Any:
    return function(*primals), lambda cotangent: mx.vjp(function, list(primals), [cotangent])[1]


def jvp(function: Any, primals: Any, tangents: Any) -> Any:
    (out,), (tangent,) = mx.jvp(function, primals, tangents)
    return out, tangent


def components(indices: Any) -> Any:
    return tuple(indices[..., position] for position in range(indices.shape[-1]))


def assigned(data: Any, key: Any, updates: Any) -> Any:
    data = mx.array(data)
    data[key] = updates
    return data


def take(data: Any, indices: Any, axis: int | None) -> Any:
    return mx.take(data, indices, axis)


def take_along_axis(data: Any, indices: Any, axis: int) -> Any:
    return mx.take_along_axis(data, indices, axis)


def put_along_axis(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return mx.put_along_axis(data, indices, updates, axis)


def get_tuples(data: Any, indices: Any) -> Any:
    return data[components(indices)]


def update_tuples(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return getattr(data.at[components(indices)], METHODS[reduce])(updates)


def set_tuples(data: Any, indices: Any, updates: Any) -> Any:
    return assigned(data, components(indices), updates)


def read(data: Any, key: Any) -> Any:
    return data[key]


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    return data.at[key].add(updates) if access == "accumulate" else assigned(data, key, updates)
