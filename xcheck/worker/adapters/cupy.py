from __future__ import annotations

from typing import Any

import cupy as cp

SLICES_ARE_VIEWS = True
UFUNCS: dict[str, Any] = {"add": cp.add, "min": cp.minimum, "max": cp.maximum}


def version() -> str:
    return str(cp.__version__)


def devices() -> list[str]:
    try:
        return ["cuda"] if cp.cuda.runtime.getDeviceCount() else []
    except cp.cuda.runtime.CUDARuntimeError:  # there is no driver, or no card
        return []


def find_device(device: str) -> Any:
    kind, _, number = device.partition(":")
    if kind != "cuda":
        raise ValueError("CuPy runs on a GPU only. Use --device cuda.")
    return cp.cuda.Device(int(number or 0))


def prepare(device: str) -> None:
    if device != "cpu":  # where `devices` is asked
        find_device(device).use()
        cp.arange(2).get()  # a missing kernel compiler must not pass for a bug of each operator


def check_device(tensor: Any, device: str) -> None:
    if not isinstance(tensor, cp.ndarray) or tensor.device != find_device(device):
        raise RuntimeError(f"a result is on {getattr(tensor, 'device', 'the host')}")


def synchronize(tensor: Any) -> None:
    tensor.device.synchronize()


def to_tensor(array: Any, device: str) -> Any:
    with find_device(device):
        return cp.asarray(array.ravel()).reshape(array.shape)  # a 0-d array would lose the sign of a zero


def to_numpy(tensor: Any) -> Any:
    return cp.asnumpy(tensor)


def swap_ends(tensor: Any) -> Any:
    return tensor.swapaxes(0, -1)


def broadcast(tensor: Any, shape: tuple[int, ...]) -> Any:
    return cp.broadcast_to(tensor, shape)


def copy(tensor: Any) -> Any:
    return tensor.copy()


def along(data: Any, indices: Any, axis: int) -> Any:
    return (slice(None),) * range(data.ndim)[axis] + (indices,)


def components(indices: Any) -> Any:
    return tuple(cp.moveaxis(indices, -1, 0))


def take(data: Any, indices: Any, axis: int | None) -> Any:
    return cp.take(data, indices, axis)


def take_along_axis(data: Any, indices: Any, axis: int) -> Any:
    return cp.take_along_axis(data, indices, axis)


def get_tuples(data: Any, indices: Any) -> Any:
    return data[components(indices)]


def put(data: Any, indices: Any, updates: Any, mode: str) -> Any:
    cp.put(data, indices, updates, mode)
    return data


def put_along_axis(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    cp.put_along_axis(data, indices, updates, axis)
    return data


def set_tuples(data: Any, indices: Any, updates: Any) -> Any:
    data[components(indices)] = updates
    return data


def ufunc_at_tuples(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    UFUNCS[reduce].at(data, components(indices), updates)
    return data


def ufunc_at_along(data: Any, indices: Any, updates: Any, axis: int, reduce: str) -> Any:
    UFUNCS[reduce].at(data, along(data, indices, axis), updates)
    return data


def read(data: Any, key: Any) -> Any:
    return data[key]


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    if access == "iadd":
        data[key] += updates
    else:
        data[key] = updates.item() if access == "fill" else updates
    return data
