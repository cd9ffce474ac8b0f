from __future__ import annotations

from typing import Any

import ai_edge_litert
from ai_edge_litert.interpreter import Interpreter


def runtime_version() -> str:
    return str(ai_edge_litert.__version__)


def validate(model: bytes) -> None:
    """The interpreter checks a model as it loads it."""


def load(model: bytes, device: str) -> Any:
    runner = Interpreter(model_content=model).get_signature_runner()
    inputs = list(runner.get_input_details())

    def call(feeds: dict[str, Any]) -> list[Any]:
        results = runner(**{name: feeds[name] for name in inputs})
        return [results[f"y{position}"] for position in range(len(results))]

    return call
