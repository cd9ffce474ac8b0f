"""Cases whose program is one call of an op that a formula defines, and reading them from files."""

import contextlib
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from xcheck.spec.case import OPERANDS, Batch, Case, Derivative, Inputs
from xcheck.spec.casefile import StoredCase, load_inputs
from xcheck.spec.checks import InvalidShapes, check_derivative, check_dtype, check_moved
from xcheck.spec.dtypes import Array
from xcheck.spec.files import blaming, read_json
from xcheck.spec.geometry import Geometry, bind
from xcheck.spec.ops import Op, load_op
from xcheck.spec.program import Attrs, Program, Role, Step

_GATHER_ROLES: dict[str, Role] = {"data": "values", "indices": "indices"}
_SCATTER_ROLES: dict[str, Role] = _GATHER_ROLES | {"updates": "values"}


def program_of(op: Op, attrs: Attrs) -> Program:
    roles = _SCATTER_ROLES if op.scatters else _GATHER_ROLES
    return Program(roles, (Step("out", op, tuple(roles), attrs),))


class _OneCall(Inputs):
    """It holds nothing of its own, and only gives the formula's names to the parts."""

    @classmethod
    def of(
        cls,
        op: Op,
        attrs: Attrs,
        data: Array,
        indices: Array,
        updates: Array | None = None,
        cotangent: Array | None = None,
        derivative: Derivative | None = None,
        wrt: tuple[str, ...] = (),
        views: dict[str, str] | None = None,
        huge: int = 0,
    ) -> Self:
        given = zip(OPERANDS, (data, indices, updates, cotangent), strict=True)
        operands = {name: array for name, array in given if array is not None}
        return cls(program_of(op, attrs), operands, derivative, wrt, views or {}, huge=huge)

    def changed(self, **changes: Any) -> Self:
        """The keywords are those of `of`."""
        fields = {"op": self.op, "attrs": self.attrs, "derivative": self.derivative, "wrt": self.wrt}
        return self.of(**{**fields, "views": self.views, "huge": self.huge, **self.operands, **changes})

    @property
    def op(self) -> Op:
        return cast(Op, self.program.steps[0].op)

    @property
    def attrs(self) -> Attrs:
        return self.program.steps[0].attrs

    @property
    def indices(self) -> Array:
        return self.operands["indices"]

    @property
    def reduce(self) -> str:
        return str(self.attrs.get("reduce", "assign"))

    @cached_property
    def geometry(self) -> Geometry:
        """Raises InvalidShapes if there is none."""
        shapes = self.shapes
        return bind(self.op, self.attrs, shapes["data"], shapes["indices"], shapes.get("updates"))

    @property
    def is_valid(self) -> bool:
        try:
            return bool(self.geometry)
        except InvalidShapes:
            return False


class FormulaCase(_OneCall, Case):
    @cached_property
    def batch(self) -> "FormulaBatch":
        return self._indexed(FormulaBatch, np.newaxis)


class FormulaBatch(_OneCall, Batch):
    def case(self, row: int) -> FormulaCase:
        return self._indexed(FormulaCase, row)


def read_case(path: Path) -> FormulaCase:
    stored = read_json(path, StoredCase)
    with blaming(path):
        return load_case(stored, path.parent)


def load_case(stored: StoredCase, folder: Path, op: Op | None = None) -> FormulaCase:
    """Under `op`, or else the one that it names. Its shapes may be invalid: `case.geometry` tells."""
    op = op or load_op(stored.op, folder)
    case = load_inputs(FormulaCase, program_of(op, op.complete(stored.attrs or {})), stored, folder)
    check_dtypes(case.operands)
    with contextlib.suppress(InvalidShapes):
        check_moved(case.geometry.moved_shape, case.operands, "writes" if op.scatters else "returns")
    if case.derivative:
        check_derivative(case, case.geometry.out_shape)
    return case


def check_dtypes(arrays: dict[str, Array]) -> None:
    for name, array in arrays.items():
        check_dtype(name, array, "indices" if name == "indices" else "values", arrays["data"])
