from __future__ import annotations

import sys
from functools import cache
from typing import Any

sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then takes a stub, which sends nothing

import numpy as np
import openvino


def runtime_version() -> str:
    return str(openvino.__version__.partition("-")[0])


@cache
def core() -> Any:
    return openvino.Core()


def devices() -> list[str]:
    return list(dict.fromkeys(name.partition(".")[0].lower() for name in core().available_devices))


def device_name(device: str) -> str:
    return str(core().get_property(device.upper().replace(":", "."), "FULL_DEVICE_NAME"))


def load(model: bytes, device: str) -> Any:
    """An ONNX model, or OpenVINO's own: its XML, a zero byte, and its weights."""
    parts = model.split(b"\0", 1) if model.startswith(b"<?xml") else [model]
    # By default it would compute float32 in a narrower dtype where the hardware has one.
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    network = core().compile_model(core().read_model(*parts), device.upper().replace(":", "."), settings)
    request = network.create_infer_request()

    def call(feeds: dict[str, Any]) -> list[Any]:
        results = request.infer({name: feeds[name] for port in network.inputs for name in port.names if name in feeds})
        return [np.array(results[port]) for port in network.outputs]

    return call
