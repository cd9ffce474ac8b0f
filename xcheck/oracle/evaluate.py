"""The spec's own answer to one case."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xcheck.errors import UsageError
from xcheck.oracle.derivatives import Linearisation
from xcheck.oracle.flow import Flow, as_int64, index_components, lower
from xcheck.oracle.parts import whole_outputs
from xcheck.oracle.values import is_defined, result
from xcheck.spec.case import Case
from xcheck.spec.casefile import array_from_lists
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array
from xcheck.spec.files import blaming
from xcheck.spec.formula_case import FormulaCase, check_dtypes
from xcheck.spec.ops import load_op


class OutOfBounds(UsageError, IndexError):
    """An index lies outside its axis under mode="raise"."""


def evaluate(
    op: str | os.PathLike[str], data: ArrayLike, indices: ArrayLike, updates: ArrayLike | None = None, **attrs: Any
) -> Array:
    """Run an op of the spec on NumPy arrays. Among duplicate indices under assignment, the last writer wins."""
    spec = load_op(op)
    if spec.scatters != (updates is not None):
        raise UsageError(f"{spec.name} {'needs' if spec.scatters else 'takes no'} updates")
    with blaming("data"):
        arrays = {"data": np.asarray(data)}
    check_dtypes(arrays)
    plain = {"indices": DTYPES["int64"], "updates": DTYPE_OF[arrays["data"].dtype]}
    for name, value in (("indices", indices), ("updates", updates)):
        with blaming(name):
            if hasattr(value, "dtype"):
                arrays[name] = np.asarray(value)
            elif value is not None:
                arrays[name] = array_from_lists(np.array(value, object).tolist(), plain[name])
    check_dtypes(arrays)
    return answer(FormulaCase.of(spec, spec.complete(attrs), arrays["data"], arrays["indices"], arrays.get("updates")))[
        "out"
    ]


def answer(case: FormulaCase) -> dict[str, Array]:
    """The result under "out" and, if the case has a cotangent, each operand's gradient under its name."""
    check_defined(case)
    mode = case.attrs["mode"]
    for component, bound in zip(index_components(case.batch), case.geometry.bounds, strict=True):
        outside = component[(as_int64(component) >= bound) | (as_int64(component) < -bound)]
        if outside.size and (mode == "raise" or (bound == 0 and mode != "fill")):
            raise OutOfBounds(f"index {outside[0]} is out of bounds for an axis of length {bound}")
    stacks = whole_outputs(case.batch, lambda batch: _right_stacks(lower(batch)))
    return {name: stack[0, ...] for name, stack in stacks.items()}


def check_defined(case: Case) -> None:
    if not is_defined(case.attrs, case.dtype):
        name = "alpha" if "alpha" in case.attrs else "reduce"
        raise UsageError(f"{name}={case.attrs[name]!r} is not defined for {case.dtype.name}")


def right_outputs(flow: Flow) -> dict[str, Array]:
    """For a batch of one case."""
    return {name: stack[0, ...] for name, stack in _right_stacks(flow).items()}


def _right_stacks(flow: Flow) -> dict[str, Array]:
    stacks = {"out": result(flow)}
    if flow.batch.cotangent is not None:
        gradients = Linearisation(flow.differentiated or flow, None).gradients()
        stacks |= {name: gradients[name] for name in flow.batch.wrt}
    return stacks
