"""ONNX's own view of a model, which tells a fault of the exporter from one of the runtime."""

from __future__ import annotations

from typing import Any

import onnx
import onnx.reference


def validate(model: bytes) -> None:
    onnx.checker.check_model(model, full_check=True)


def load_in_reference(model: bytes) -> Any:
    evaluator = onnx.reference.ReferenceEvaluator(model)
    return lambda feeds: evaluator.run(None, feeds)
