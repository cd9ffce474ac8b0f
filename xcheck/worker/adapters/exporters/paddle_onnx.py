from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import paddle
import paddle2onnx


def exporter_version() -> str:
    return f"{paddle.__version__}+paddle2onnx.{paddle2onnx.__version__}.ort"


def export(function: Any, operands: Any) -> bytes:
    def traced(tensors: Any) -> Any:
        return function(*tensors)

    paddle.jit.not_to_static(traced)  # it has no control flow to rewrite
    inputs = [paddle.static.InputSpec(one.shape, one.dtype, f"x{position}") for position, one in enumerate(operands)]
    with tempfile.TemporaryDirectory() as folder:
        paddle.jit.save(paddle.jit.to_static(traced, [inputs], full_graph=True), f"{folder}/model")
        options = {"opset_version": 18, "enable_onnx_checker": False, "optimize_tool": None}
        paddle2onnx.export(f"{folder}/model.json", f"{folder}/model.pdiparams", f"{folder}/model.onnx", **options)
        if not (model := Path(folder, "model.onnx").read_bytes()):
            raise RuntimeError("paddle2onnx lacks one of its operators")  # which one is only in its log
        return model
