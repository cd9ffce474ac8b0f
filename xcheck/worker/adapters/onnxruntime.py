"""Keeps operands on an accelerator, so that a timing is of the kernel alone. It follows onnx.py and the runtime."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime

if TYPE_CHECKING:
    from .onnx import PLACE, loaded, prepare, run
    from .runtimes.onnxruntime import PROVIDERS, THREADS, provider_of

ON_THE_HOST = ("cpu", "webgpu")  # WebGPU's provider makes its own copies


def devices() -> list[str]:
    """A build lists its providers whether or not the machine has their hardware, so each is tried."""
    found = []
    for kind in PROVIDERS:
        try:
            prepare(kind)
        except Exception:
            continue
        found.append(kind)
    return found


def set_threads(count: int) -> None:
    THREADS["count"] = count
    loaded.cache_clear()


def synchronize(tensor: Any) -> None:
    """A model has waited already."""


def check_device(tensor: Any, device: str) -> None:
    if device not in ON_THE_HOST and tensor.device_name() != device.partition(":")[0]:
        raise RuntimeError(f"a result is on {tensor.device_name()}")


def to_tensor(array: Any, device: str) -> Any:
    PLACE["device"] = device
    kind, _, number = device.partition(":")
    if kind in ON_THE_HOST:
        return array
    provider_of(kind)  # its error names what is missing
    return onnxruntime.OrtValue.ortvalue_from_numpy(array, kind, int(number or 0))


def to_numpy(tensor: Any) -> Any:
    if isinstance(tensor, np.ndarray):
        return tensor.astype(np.float32) if is_bfloat16(tensor) else tensor
    return (run("Cast", tensor, to=onnx.TensorProto.FLOAT) if is_bfloat16(tensor) else tensor).numpy()


def to_bfloat16(tensor: Any) -> Any:
    if isinstance(tensor, np.ndarray):
        return tensor.astype(ml_dtypes.bfloat16)
    return run("Cast", tensor, to=onnx.TensorProto.BFLOAT16)


def is_bfloat16(tensor: Any) -> bool:
    return bool(layout_of(tensor)[0] == onnx.TensorProto.BFLOAT16)


def layout_of(tensor: Any) -> tuple[int, Any]:
    """With no shape, one model serves every shape and rank."""
    is_array = isinstance(tensor, np.ndarray)
    return onnx.helper.np_dtype_to_tensor_dtype(tensor.dtype) if is_array else tensor.element_type(), None
