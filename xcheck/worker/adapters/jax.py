from __future__ import annotations

import os
from functools import cache
from typing import Any

os.environ["ENABLE_RUNTIME_UPTIME_TELEMETRY"] = "0"  # for TPUs; the import would turn it on

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import backends

jax.config.update("jax_enable_x64", True)

IMMUTABLE = True
METHODS = {"assign": "set", "add": "add", "mul": "multiply", "min": "min", "max": "max"}
# JAX cannot raise on an index, so the spec's `raise` stands for leaving the mode unset.
MODES = {"raise": None, "clip": "clip", "fill": "fill"}


def version() -> str:
    return str(jax.__version__)


def devices() -> list[str]:
    return list(backends())


@cache
def find_device(device: str) -> Any:
    platform, _, number = device.partition(":")
    found = jax.devices(platform)
    if int(number or 0) not in range(len(found)):
        raise ValueError(f"JAX sees {len(found)} {platform} device(s)")
    return found[int(number or 0)]


def prepare(device: str) -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_default_device", find_device(device))


def check_device(tensor: Any, device: str) -> None:
    if tensor.devices() != {find_device(device)}:
        raise RuntimeError(f"a result is on {tensor.devices()}")


def synchronize(tensor: Any) -> None:
    jax.block_until_ready(tensor)


def to_tensor(array: Any, device: str) -> Any:
    return jax.device_put(array, find_device(device))


def to_numpy(tensor: Any) -> Any:
    array = np.asarray(tensor)
    return array.astype(np.float32) if is_bfloat16(array) or float8_dtype(array) else array


def to_bfloat16(tensor: Any) -> Any:
    # On the host, since a cast in JAX compiles for each shape.
    return jax.device_put(np.asarray(tensor).astype(jnp.bfloat16), tensor.device)


def is_bfloat16(tensor: Any) -> bool:
    return bool(tensor.dtype == jnp.bfloat16)


def to_float8(tensor: Any, dtype: str) -> Any:
    return jax.device_put(np.asarray(tensor).astype(getattr(jnp, dtype)), tensor.device)


def float8_dtype(tensor: Any) -> str | None:
    return tensor.dtype.name if tensor.dtype.itemsize == 1 and "float8" in tensor.dtype.name else None


def copy(tensor: Any) -> Any:
    return jnp.copy(tensor)


def compiled(function: Any) -> Any:
    return jax.jit(function)


def vmap(function: Any, axes: tuple[int | None, ...]) -> Any:
    return jax.vmap(function, axes)


def conjugate(tensor: Any) -> Any:
    """JAX's complex gradients are the conjugates of the spec's."""
    return tensor.conj() if tensor.dtype.kind == "c" else tensor


def vjp(function: Any, *primals: Any) -> Any:
    out, pullback = jax.vjp(function, *primals)
    return out, lambda cotangent: jax.tree.map(conjugate, pullback(jax.tree.map(conjugate, cotangent)))


def jvp(function: Any, primals: Any, tangents: Any) -> Any:
    return jax.jvp(function, primals, tangents)


def second_order(function: Any, primals: Any, cotangent: Any, tangents: Any) -> Any:
    _, pullback = jax.vjp(function, *primals)
    return jax.vjp(pullback, cotangent)[1](tuple(tangents))[0]


def along(data: Any, indices: Any, axis: int) -> Any:
    return (slice(None),) * range(data.ndim)[axis] + (indices,)


def components(indices: Any) -> Any:
    return jnp.unstack(indices, axis=-1)


def take(data: Any, indices: Any, axis: int | None, mode: str) -> Any:
    return jnp.take(data, indices, axis, mode=mode)


def take_along_axis(data: Any, indices: Any, axis: int, mode: str) -> Any:
    return jnp.take_along_axis(data, indices, axis, mode=mode)


def put_along_axis(data: Any, indices: Any, updates: Any, axis: int, mode: str) -> Any:
    return jnp.put_along_axis(data, indices, updates, axis, inplace=False, mode=MODES[mode])


def get_tuples(data: Any, indices: Any, mode: str) -> Any:
    return data.at[components(indices)].get(mode=MODES[mode])


def update_tuples(data: Any, indices: Any, updates: Any, reduce: str, mode: str) -> Any:
    return getattr(data.at[components(indices)], METHODS[reduce])(updates, mode=MODES[mode])


def update_along(data: Any, indices: Any, updates: Any, axis: int, reduce: str, mode: str) -> Any:
    return getattr(data.at[along(data, indices, axis)], METHODS[reduce])(updates, mode=MODES[mode])


def update_unique(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return getattr(data.at[components(indices)], METHODS[reduce])(updates, unique_indices=True)


def read(data: Any, key: Any) -> Any:
    return data[key]


def update(data: Any, key: Any, updates: Any, access: str) -> Any:
    return data.at[key].set(updates) if access == "write" else data.at[key].add(updates)


def lax_gather(data: Any, indices: Any, batch_dims: int, mode: str) -> Any:
    batch, depth = tuple(range(batch_dims)), indices.shape[-1]
    indexed, row = tuple(range(batch_dims, batch_dims + depth)), data.shape[batch_dims + depth :]
    window = tuple(range(indices.ndim - 1, indices.ndim - 1 + len(row)))
    numbers = jax.lax.GatherDimensionNumbers(window, indexed, indexed, batch, batch)
    return jax.lax.gather(
        data, indices, numbers, (*(min(1, one) for one in data.shape[: batch_dims + depth]), *row), mode=mode
    )


def lax_scatter(data: Any, indices: Any, updates: Any, reduce: str, mode: str, alpha: int = 1) -> Any:
    indexed = tuple(range(indices.shape[-1]))
    numbers = jax.lax.ScatterDimensionNumbers(tuple(range(indices.ndim - 1, updates.ndim)), indexed, indexed)
    name = "scatter_sub" if alpha == -1 else "scatter" if reduce == "assign" else f"scatter_{reduce}"
    return getattr(jax.lax, name)(data, indices, updates, numbers, mode=mode)


def segment_reduce(data: Any, ids: Any, reduce: str, out_shape: tuple[int, ...]) -> Any:
    name = {"add": "sum", "mul": "prod"}.get(reduce, reduce)
    return getattr(jax.ops, f"segment_{name}")(data, ids, out_shape[0] if out_shape else None)
