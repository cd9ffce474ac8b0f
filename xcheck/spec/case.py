"""One input to a program, and a stack of inputs that differ only in their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, TypeVar

import numpy as np

from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array, DType, Shape
from xcheck.spec.program import DEFAULT_DTYPES, Attrs, Program, Role

Derivative: TypeAlias = Literal["backward", "second_backward", "forward_mode", "second_order"]
DERIVATIVES: tuple[Derivative, ...] = ("backward", "second_backward", "forward_mode", "second_order")
COTANGENT = "cotangent"
OPERANDS = ("data", "indices", "updates", COTANGENT)  # the names that formulas use
PARTS = (*OPERANDS, "mask", "weights")  # what features call an operand
VIEWS = ("transposed", "strided", "offset", "expanded", "reversed")

Kind = TypeVar("Kind", bound="Inputs")


@dataclass(frozen=True, eq=False)
class Inputs:
    program: Program
    operands: dict[str, Array]  # the program's, in its order, and then the cotangent if there is one
    derivative: Derivative | None = None
    wrt: tuple[str, ...] = ()  # the operands that the derivative is taken for
    views: dict[str, str] = field(default_factory=dict)  # the operands that are not plainly contiguous
    mapped: dict[str, int] = field(default_factory=dict)  # under vmap, the operands that are mapped over, and the axis
    huge: int = 0  # if set, the indexed rows are spread over an operand of more than 2^huge elements

    @cached_property
    def dtype(self) -> DType:
        return self._dtype_of_first("values")

    @cached_property
    def index_dtype(self) -> DType:
        return self._dtype_of_first("indices", "offsets")

    def _dtype_of_first(self, *roles: Role) -> DType:
        names = self.program.having(*roles)
        return DTYPE_OF[self.operands[names[0]].dtype] if names else DTYPES[DEFAULT_DTYPES[roles[0]]]

    @property
    def attrs(self) -> Attrs:
        return self.program.attrs

    @property
    def data(self) -> Array:
        return self.operands["data"]

    @property
    def updates(self) -> Array | None:
        return self.operands.get("updates")

    @property
    def cotangent(self) -> Array | None:
        return self.operands.get(COTANGENT)

    @property
    def elements(self) -> int:
        return sum(array.size for array in self.operands.values())

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        return {name: array.shape for name, array in self.operands.items()}

    def part_of(self, name: str) -> str:
        """Which of PARTS an operand is."""
        return name if name in PARTS else "mask" if self.program.roles[name] == "mask" else "indices"

    def with_operands(self, arrays: Mapping[str, Array]) -> Self:
        return replace(self, operands={**self.operands, **arrays})

    def forward_only(self) -> Self:
        operands = {name: array for name, array in self.operands.items() if name != COTANGENT}
        views = {name: view for name, view in self.views.items() if name != COTANGENT}
        return replace(self, operands=operands, derivative=None, wrt=(), views=views)

    def _indexed(self, kind: type[Kind], key: Any) -> Kind:
        operands = {name: array[key, ...] for name, array in self.operands.items()}
        return kind(self.program, operands, self.derivative, self.wrt, self.views, self.mapped, self.huge)


class Case(Inputs):
    @cached_property
    def batch(self) -> "Batch":
        return self._indexed(Batch, np.newaxis)


class Batch(Inputs):
    """Cases with one program and the same shapes, stacked on a new first axis, so that NumPy handles them at once."""

    def __len__(self) -> int:
        return len(next(iter(self.operands.values())))

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """The shapes of one case."""
        return {name: array.shape[1:] for name, array in self.operands.items()}

    def case(self, row: int) -> Case:
        return self._indexed(Case, row)

    def select(self, rows: list[int]) -> Self:
        """The cases at these ascending positions."""
        return self if len(rows) == len(self) else self._indexed(type(self), rows)
