"""How a user describes the operands of a kernel. `check` finds the mistakes, since it knows each operand's name."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

from xcheck.spec.program import Role


@dataclass(frozen=True)
class Operand:
    shape: str  # names, numbers, a*b and a+1, with spaces between
    role: ClassVar[Role]


@dataclass(frozen=True)
class Values(Operand):
    """Numbers. Without a `dtype` of their own they have the case's. A `written` operand is a result too."""

    _: KW_ONLY
    written: bool = False
    dtype: Any = None
    role = "values"


@dataclass(frozen=True)
class Indices(Operand):
    """Integers from 0 to below `into`, among which `padding` may stand. `unique="rows"` is along the last axis only."""

    into: str | int
    _: KW_ONLY
    unique: bool | Literal["rows"] = False
    sorted: bool = False
    padding: int | None = None
    dtype: Any = None
    role = "indices"


@dataclass(frozen=True)
class Offsets(Operand):
    """Boundaries, which start at 0, never fall, and end at `into`."""

    into: str | int
    _: KW_ONLY
    dtype: Any = None
    role = "offsets"


@dataclass(frozen=True)
class Mask(Operand):
    """True or false. In another dtype than bool, that is 1 or 0."""

    _: KW_ONLY
    dtype: Any = None
    role = "mask"
