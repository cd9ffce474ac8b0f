from __future__ import annotations

import contextlib
from functools import cache
from typing import TYPE_CHECKING, Any

import onnx
import onnxscript
import torch

if TYPE_CHECKING:
    from ..torch import as_module

# An export imports these on first use, which would cost every fresh worker a second.
PRELOAD = (
    "torch.onnx._internal.exporter._compat",
    "torch.export._trace",
    "torch._dynamo.backends.cudagraphs",
    "torch._dynamo.backends.debugging",
    "torch._dynamo.repro.after_dynamo",
    "torch._inductor.sizevars",
    "sympy.tensor.tensor",
    "networkx",
)


def exporter_version() -> str:
    return f"{torch.__version__.partition('+')[0]}+onnxscript.{onnxscript.__version__}.ort"


@cache
def prepare_compiler() -> None:
    """Half of an export is spent on building the same table of translations again."""
    from torch.onnx._internal.exporter._registration import ONNXRegistry

    registry = cache(ONNXRegistry.from_torchlib)
    ONNXRegistry.from_torchlib = staticmethod(registry)
    registry(opset_version=torch.onnx._constants.ONNX_DEFAULT_OPSET)


def export(function: Any, operands: Any, dynamic: bool = False) -> bytes:
    """If `dynamic`, so are the lengths of 2 or more, unless the exporter itself needs them fixed."""
    lengths = tuple([torch.export.Dim.AUTO if length > 1 else None for length in one.shape] for one in operands)
    options = {
        "dynamic_shapes": (lengths,) if dynamic else None,
        "input_names": [f"x{at}" for at in range(len(operands))],
    }
    program = torch.onnx.export(as_module(function), tuple(operands), dynamo=True, verbose=False, **options)
    # The model still gives a name to a length that tracing has fixed. Only the program's ranges tell.
    ranges = program.exported_program.range_constraints
    fixed = {str(name): int(span.lower) for name, span in ranges.items() if span.is_singleton()}
    for value in program.model.graph.inputs:
        value.shape = onnxscript.ir.Shape([fixed.get(str(length), length) for length in value.shape])
    return bytes(program.model_proto.SerializeToString())


def narrowed(model: bytes, operands: Any) -> list[list[int]] | None:
    """None if the model takes these operands. Else shapes to export with, which keep the lengths it cannot take."""
    inputs = onnx.load_from_string(model).graph.input
    names = [[axis.dim_param or str(axis.dim_value) for axis in value.type.tensor_type.shape.dim] for value in inputs]
    declared = [list(zip(own, operand.shape)) for own, operand in zip(names, operands)]
    pairs = {pair for shape in declared for pair in shape}
    clashing = {name for name, length in pairs if name.isdecimal() and int(name) != length}
    clashing |= {name for name, length in pairs for other in pairs if other[0] == name and other[1] != length}
    return [[length if name in clashing else 2 for name, length in shape] for shape in declared] if clashing else None


def model_for(function: Any, operands: Any, dynamic: bool = True) -> bytes:
    """The most general export that takes these shapes. Most functions have one that takes them all."""
    shapes: Any = [[2] * operand.ndim for operand in operands]
    for _ in range(2 * dynamic):
        with contextlib.suppress(Exception):  # the lengths of the example may not fit the function
            model = export(function, [one.new_zeros(shape) for one, shape in zip(operands, shapes)], dynamic=True)
            if (shapes := narrowed(model, operands)) is None:
                return model
    return export(function, operands)
