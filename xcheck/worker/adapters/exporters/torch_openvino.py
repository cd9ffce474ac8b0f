from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import openvino
import torch

if TYPE_CHECKING:
    from ..torch import as_module

PRELOAD = ("openvino.frontend.pytorch.ts_decoder", "openvino.frontend.pytorch.fx_decoder", "torch.export._trace")


def exporter_version() -> str:
    return f"{torch.__version__.partition('+')[0]}+openvino"


def validate(model: bytes) -> None:
    """OpenVINO checks a model as it makes it."""


def export(function: Any, operands: Any) -> bytes:
    shapes = [openvino.PartialShape(list(operand.shape)) for operand in operands]
    model = openvino.convert_model(torch.export.export(as_module(function), tuple(operands)), input=shapes)
    if len(model.inputs) != len(operands):
        raise RuntimeError("the exported model lacks one of the inputs")
    for position, port in enumerate(model.inputs):
        port.tensor.set_names({f"x{position}"})
    with tempfile.TemporaryDirectory() as folder:
        openvino.save_model(model, Path(folder, "model.xml"), compress_to_fp16=False)
        return Path(folder, "model.xml").read_bytes() + b"\0" + Path(folder, "model.bin").read_bytes()
