"""Joins a source, an exporter and a runtime. Those files are run before this one, in the same namespace."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .exporters.torch_onnx import export, exporter_version
    from .onnx_models import load_in_reference, validate
    from .runtimes.onnxruntime import load, runtime_version
    from .torch import copy, to_numpy, to_tensor


def version() -> str:
    """The source's release. The others that decide a result follow as a local version."""
    return f"{exporter_version()}.{runtime_version()}"


@lru_cache(maxsize=8)
def loaded(model: bytes, in_reference: bool) -> Any:
    validate(model)
    return load_in_reference(model) if in_reference else load(model, "cpu")


def model_for(function: Any, operands: Any, **options: Any) -> bytes:
    return export(function, operands)


def converted(function: Any, until: str = "runtime", **options: Any) -> Any:
    """`until` is the last stage to take part: "source", "exporter" or "runtime"."""

    def call(*operands: Any) -> Any:
        if until == "source":
            return function(*map(copy, operands))
        run = loaded(model_for(function, operands, **options), until == "exporter")
        arrays = run({f"x{position}": to_numpy(operand) for position, operand in enumerate(operands)})
        results = tuple(to_tensor(np.array(array), "cpu") for array in arrays)
        return results[0] if len(results) == 1 else results

    return call
