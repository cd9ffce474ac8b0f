"""ONNX's five indexing operators, each as a model of one node. A file that is run after this one supplies `load`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import ml_dtypes
import numpy as np
import onnx

OPSET, IR_VERSION = 18, 8
PLACE = {"device": "cpu"}  # tensors are arrays on the host, and so cannot tell


def load(model: bytes, device: str) -> Any:
    raise NotImplementedError("the adapter must define load(model, device)")


def runtime_version() -> str:
    return str(onnx.__version__)


def version() -> str:
    return runtime_version()


def prepare(device: str) -> None:
    """A runtime that cannot run the plainest model there has no such device."""
    gather(to_tensor(np.zeros(1, np.float32), device), to_tensor(np.zeros(1, np.int64), device), 0)


def to_tensor(array: Any, device: str) -> Any:
    PLACE["device"] = device
    return array


def to_numpy(tensor: Any) -> Any:
    return np.asarray(tensor, np.float32 if is_bfloat16(tensor) else None)


def to_bfloat16(tensor: Any) -> Any:
    return tensor.astype(ml_dtypes.bfloat16)


def is_bfloat16(tensor: Any) -> bool:
    return bool(tensor.dtype == ml_dtypes.bfloat16)


def layout_of(tensor: Any) -> tuple[int, Any]:
    return onnx.helper.np_dtype_to_tensor_dtype(tensor.dtype), tensor.shape


@lru_cache(maxsize=64)
def loaded(op: str, layouts: tuple[tuple[int, Any], ...], device: str, **attributes: Any) -> Any:
    inputs = [onnx.helper.make_tensor_value_info(f"x{position}", *one) for position, one in enumerate(layouts)]
    node = onnx.helper.make_node(op, [one.name for one in inputs], ["out"], **attributes)
    out = onnx.helper.make_tensor_value_info("out", attributes.get("to", layouts[0][0]), None)
    graph, opsets = onnx.helper.make_graph([node], op, inputs, [out]), [onnx.helper.make_opsetid("", OPSET)]
    return load(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString(), device)


def run(op: str, *operands: Any, **attributes: Any) -> Any:
    model = loaded(op, tuple(map(layout_of, operands)), PLACE["device"], **attributes)
    return model({f"x{position}": operand for position, operand in enumerate(operands)})[0]


def gather(data: Any, indices: Any, axis: int) -> Any:
    return run("Gather", data, indices, axis=axis)


def gather_elements(data: Any, indices: Any, axis: int) -> Any:
    return run("GatherElements", data, indices, axis=axis)


def gather_nd(data: Any, indices: Any, batch_dims: int) -> Any:
    return run("GatherND", data, indices, batch_dims=batch_dims)


def scatter_elements(data: Any, indices: Any, updates: Any, axis: int, reduce: str) -> Any:
    return run("ScatterElements", data, indices, updates, axis=axis, reduction=reduce.replace("assign", "none"))


def scatter_nd(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return run("ScatterND", data, indices, updates, reduction=reduce.replace("assign", "none"))
