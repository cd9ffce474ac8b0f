from __future__ import annotations

from typing import Any

import onnx
import tensorflow as tf
import tf2onnx


def exporter_version() -> str:
    return f"{tf.__version__}+tf2onnx.{tf2onnx.__version__}.ort"


def export(function: Any, operands: Any) -> bytes:
    inputs = [tf.TensorSpec(one.shape, one.dtype, f"x{position}") for position, one in enumerate(operands)]
    traced = tf.function(lambda *tensors: function(*tensors), autograph=False)
    model, _ = tf2onnx.convert.from_function(traced, inputs, opset=18)
    # It logs an operator that it cannot convert, and leaves it in the model.
    for node in model.graph.node:
        if not onnx.defs.has(node.op_type, node.domain):
            raise RuntimeError(f"tf2onnx does not support {node.op_type}")
    return bytes(model.SerializeToString())
