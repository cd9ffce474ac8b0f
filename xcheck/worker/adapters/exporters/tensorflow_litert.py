from __future__ import annotations

from typing import Any

import tensorflow as tf


def exporter_version() -> str:
    return f"{tf.__version__}+litert"


def export(function: Any, operands: Any) -> bytes:
    def named(*tensors: Any) -> dict[str, Any]:
        return {f"y{position}": result for position, result in enumerate(tf.nest.flatten(function(*tensors)))}

    inputs = [tf.TensorSpec(one.shape, one.dtype, f"x{position}") for position, one in enumerate(operands)]
    traced = tf.function(named, inputs, autograph=False)
    return bytes(
        tf.lite.TFLiteConverter.from_concrete_functions([traced.get_concrete_function()], tf.Module()).convert()
    )
