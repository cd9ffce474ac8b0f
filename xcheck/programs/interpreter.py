"""Running a program's steps in NumPy, for all the cases of a batch at once.

An array holds nodes of a tape, not numbers. NumPy's own indexing and views move the nodes, and only arithmetic makes
new ones, so one tape gives the gradient of any program. The first axis of every array counts the cases.
"""

from typing import Any

import numpy as np

from xcheck.programs.dataflow import Dataflow
from xcheck.programs.helpers import HELPERS
from xcheck.programs.indexing import INDEXING
from xcheck.programs.state import State, Tensor
from xcheck.programs.steps import Unfit, arguments_of, arrays_of, indices_of, kind_of
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.program import Step

_MEANINGS = HELPERS | INDEXING
_ROUNDINGS = 8


class Interpreter(State):
    def __init__(self, cases: int, has_gradient: bool) -> None:
        super().__init__(cases, has_gradient, Dataflow())
        self.operands: dict[str, Array] = {}  # their nodes before any write
        self.rounding: Array = np.zeros(cases)  # how far from the exact gradient a right one may lie

    def add_operand(self, name: str, stack: Array) -> None:
        self.reserve(stack.shape[1:])
        self.operands[name] = self.tape.add(stack)
        self.tensors[name] = Tensor(self.operands[name].copy(), DTYPE_OF[stack.dtype])
        self.dataflow.add_operand(name)

    def array(self, name: str) -> Array:
        return self.values(self.tensors[name]).astype(self.tensors[name].dtype.numpy)

    def run(self, step: Step) -> None:
        """Raises Unfit."""
        kind = kind_of(step)
        try:
            result = _MEANINGS[kind.out_of_place or kind.name](self, step, **self._arguments(step))
        except (ValueError, IndexError, OverflowError) as error:
            raise Unfit(str(error)) from None
        if not result.nodes.size:
            raise Unfit("an array would be empty")
        if kind.in_place:
            self._check_writable(step, result)
            self.tensors[step.result].nodes[...] = result.nodes
        else:
            self.tensors[step.result] = result if result.view else Tensor(result.nodes.copy(), result.dtype)
        self.dataflow.follow(step, result.view)

    def gradients(self, result: str, cotangent: Array, names: tuple[str, ...]) -> dict[str, Array]:
        nodes = self.tensors[result].nodes
        total, bound = (self.tape.gradient(nodes, cotangent.astype(np.float64), one) for one in (False, True))
        floats = [tensor.dtype for tensor in self.tensors.values() if tensor.dtype.inexact]
        every = [*(tensor.nodes for tensor in self.tensors.values()), *self.operands.values()]
        flat = np.concatenate([one.reshape(self.cases, -1) for one in every], axis=1)
        narrowest = min(floats, key=lambda dtype: dtype.precision)
        self.check_exact(total[flat], bound[flat], narrowest)
        if (
            "extreme_write" in self.dataflow.features
        ):  # its gradient is divided by the number of rivals, and summed again
            self.rounding = _ROUNDINGS * 2.0**-narrowest.precision * bound[flat].max(axis=1)
        return {name: total[self.operands[name]].astype(self.tensors[name].dtype.numpy) for name in names}

    def _arguments(self, step: Step) -> dict[str, Any]:
        """A number among the values becomes a 0-d array, with the dtype of the step's own array."""
        given: dict[str, Any] = {}
        for parameter, text in arguments_of(step).items():
            if text.isidentifier():
                given[parameter] = self.tensors[text]
            elif "x" in given:
                given[parameter] = self.computed(np.full(self.cases, self.number(text)), given["x"].dtype)
            else:
                given[parameter] = self.number(text)
        dtypes = {given[parameter].dtype.name for parameter in "xvy" if parameter in given}
        if len(dtypes) > 1:
            raise Unfit(f"it mixes {' and '.join(sorted(dtypes))}. Use cast.")
        if "m" in given and given["m"].dtype.kind != "bool":
            raise Unfit("the mask must be bool")
        if dtypes == {"bool"} and kind_of(step).group != "move" and step.op.name not in ("subscript", "cast"):
            raise Unfit("it computes with a mask. Use cast.")
        if any(self.tensors[name].dtype.kind != "integer" for name in indices_of(step)):
            raise Unfit("indices must be integers. For a mask, use masked_fill or where.")
        return given

    def _check_writable(self, step: Step, result: Tensor) -> None:
        """Eager frameworks refuse these, or leave them undefined."""
        target = self.tensors[step.result]
        if result.shape != target.shape:
            raise Unfit(f"a result of shape {result.shape} does not fit into {target.shape}")
        if not target.nodes.flags.writeable:
            raise Unfit("it writes to an expanded array")
        for name in arrays_of(step)[1:]:
            if name == step.result and kind_of(step).group == "arithmetic":
                continue
            if self.dataflow.may_share(name, step.result) or np.shares_memory(self.tensors[name].nodes, target.nodes):
                raise Unfit(f"it reads {name} while it writes to the same memory. Use copy.")
