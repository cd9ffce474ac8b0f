"""A kernel's operands and sizes, checked, and the cases that they allow."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil, prod
from typing import Any, cast

import numpy as np

from xcheck.errors import UsageError
from xcheck.generate.sizes import Length, NamedShapes, Sizes, far_rows, parse_shape
from xcheck.kernels.operands import Indices, Offsets, Operand, Values
from xcheck.spec.case import COTANGENT, Inputs
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array, DType, named_dtypes
from xcheck.spec.files import blaming
from xcheck.spec.ops import REFERENCE
from xcheck.spec.program import Program, Step

DIFFERENTIATED = "differentiated result"  # an attribute: its position, if there are several
_RESERVED = re.compile(rf"{COTANGENT}|result\d*|actual|expected|np|copy|sys|share|to_tensor|to_numpy|vjp")


class _ReferenceOp:
    name = reference = REFERENCE


@dataclass(frozen=True, eq=False)
class KernelProgram(Program):
    """One call. Its attributes are the sizes."""

    returned: tuple[str, ...] = ()

    @cached_property
    def results(self) -> tuple[str, ...]:
        position = self.attrs.get(DIFFERENTIATED)
        return self.returned if position is None else (self.returned[position],)


def sizes_of(inputs: Inputs) -> Sizes:
    return {name: size for name, size in inputs.attrs.items() if name != DIFFERENTIATED}


@dataclass(frozen=True, eq=False)
class Signature:
    operands: dict[str, Operand]
    named: NamedShapes
    bounds: dict[str, Length]  # what indices and offsets point into
    own_dtypes: dict[str, list[str]]  # of the operands that do not follow the case
    dtypes: list[str]
    index_dtypes: list[str]

    @classmethod
    def checked(cls, operands: Any, sizes: Any, dtypes: list[str], index_dtypes: list[str]) -> "Signature":
        if not isinstance(operands, Mapping) or not operands:
            raise UsageError('a reference needs operands, such as {"table": Values("rows dim"), ...}')
        shapes, bounds, own = {}, {}, {}
        for name, operand in operands.items():
            with blaming(f"operand {name!r}"):
                _check_operand(name, operand)
                shapes[name] = parse_shape(operand.shape)
                if isinstance(operand, Indices | Offsets):
                    bounds[name] = Length.parse(str(operand.into))
                if isinstance(operand, Offsets) and len(shapes[name]) != 1:
                    raise UsageError(f"offsets have one axis, such as 'bags+1', not {operand.shape!r}")
                if operand.dtype is not None or operand.role == "mask":
                    own[name] = _own_dtypes(operand)
        named = NamedShapes.checked(shapes, sizes, [name for bound in bounds.values() for name in bound.names])
        return cls(dict(operands), named, bounds, own, dtypes, index_dtypes)

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.named.names, *(name for one in self.bounds.values() for name in one.names)]))

    @cached_property
    def written(self) -> tuple[str, ...]:
        return tuple(name for name, one in self.operands.items() if isinstance(one, Values) and one.written)

    def having(self, *roles: str) -> list[str]:
        return [name for name, operand in self.operands.items() if operand.role in roles]

    def followers(self, *roles: str) -> list[str]:
        """The operands that have the case's dtype, or its index dtype."""
        return [name for name in self.having(*roles) if name not in self.own_dtypes]

    def indices(self, name: str) -> Indices:
        return cast(Indices, self.operands[name])

    def dtypes_of(self, inputs: Inputs) -> tuple[str, str]:
        """The case's dtype and its index dtype."""
        values, indices = self.followers("values"), self.followers("indices", "offsets")
        dtype = DTYPE_OF[inputs.operands[values[0]].dtype].name if values else self.dtypes[0]
        return dtype, DTYPE_OF[inputs.operands[indices[0]].dtype].name if indices else self.index_dtypes[0]

    def program(self, sizes: Sizes, returned: tuple[str, ...], position: int | None = None) -> KernelProgram:
        attrs = {name: sizes[name] for name in self.names} | ({} if position is None else {DIFFERENTIATED: position})
        line = f"{', '.join(returned)}{' = ' * bool(returned)}kernel({', '.join(self.operands)})"
        step = Step("", _ReferenceOp(), tuple(self.operands), attrs, line)
        return KernelProgram({name: one.role for name, one in self.operands.items()}, (step,), returned=returned)

    def objection(self, operands: Mapping[str, Array], sizes: Sizes) -> str:
        """How one case's operands break what was declared. Empty if they do not."""
        for name, choices in self.named.listed.items():
            if sizes[name] not in choices:
                return f"{name}={sizes[name]} is not among its sizes"
        for name, shape in self.named.of(sizes).items():
            array, operand = operands[name], self.operands[name]
            dtypes = self.own_dtypes.get(name) or (self.dtypes if operand.role == "values" else self.index_dtypes)
            if array.shape != shape or DTYPE_OF[array.dtype].name not in dtypes:
                return f"{name} must have the shape {shape} and a dtype among {', '.join(dtypes)}"
            if isinstance(operand, Indices) and not _are_indices(array, operand, self.bounds[name].of(sizes)):
                return f"{name} does not hold such indices as it was declared with"
            if isinstance(operand, Offsets) and not _are_offsets(array, self.bounds[name].of(sizes)):
                return f"{name} must rise from 0 to {self.bounds[name]}"
        return ""

    @cached_property
    def table_size(self) -> str | None:
        """The size that huge cases enlarge: it counts rows of values, and only indices say which of them matter."""
        for name in (self.bounds[one].factors[:1] for one in self.having("indices")):
            if not name or not isinstance(size := name[0], str) or size in self.named.listed:
                continue
            axes = [(one, axis) for one, shape in self.named.shapes.items() for axis in shape if size in axis.names]
            bounds = [(one, bound) for one, bound in self.bounds.items() if size in bound.names]
            if (
                axes
                and len(dict(axes)) == len(axes)
                and all(self.operands[one].role == "values" for one, _ in axes)
                and all(self.operands[one].role == "indices" for one, _ in bounds)
                and all(length.factors[:1] == name and length.names.count(size) == 1 for _, length in axes + bounds)
            ):
                return size
        return None

    def spread(self, sizes: Sizes, least: int) -> "SpreadRows":
        """The rows of a case, moved to where the widest table has `least` elements before them."""
        size = str(self.table_size)
        tables = [name for name, shape in self.named.shapes.items() if any(size in axis.names for axis in shape)]
        row = max(prod(self.named.of(sizes | {size: 1})[name]) for name in tables)
        return SpreadRows(self, sizes, *far_rows(sizes[size], ceil(least / max(row, 1))))


@dataclass(frozen=True)
class SpreadRows:
    signature: Signature
    near: Sizes
    count: int  # of the table's size
    positions: list[int]

    @property
    def sizes(self) -> Sizes:
        return self.near | {str(self.signature.table_size): self.count}

    def _rows(self, length: Length) -> Array:
        """Where each position along such an axis goes."""
        inner = length.of(self.near | {str(self.signature.table_size): 1})
        return np.ravel(np.array(self.positions, np.int64)[:, None] * inner + np.arange(inner))

    def of_tables(self) -> dict[str, tuple[int, int, list[int]]]:
        return {
            name: (position, axis.of(self.sizes), self._rows(axis).tolist())
            for name, shape in self.signature.named.shapes.items()
            for position, axis in enumerate(shape)
            if self.signature.table_size in axis.names
        }

    def _pointers(self) -> dict[str, Length]:
        return {name: one for name, one in self.signature.bounds.items() if self.signature.table_size in one.names}

    def can_be_named(self, operands: Mapping[str, Array]) -> bool:
        """Whether the dtypes of the indices reach that far, and no padding is a row."""
        return all(
            bound.of(self.sizes) <= DTYPE_OF[operands[name].dtype].highest
            and ((padding := self.signature.indices(name).padding) is None or padding < 0)
            for name, bound in self._pointers().items()
        )

    def of_indices(self, operands: Mapping[str, Array]) -> dict[str, Array]:
        moved = {name: self._rows(bound).take(operands[name], mode="clip") for name, bound in self._pointers().items()}
        return {
            name: np.where(operands[name] < 0, operands[name], far.astype(operands[name].dtype))
            for name, far in moved.items()
        }


def _check_operand(name: object, operand: object) -> None:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name) or _RESERVED.fullmatch(name):
        raise UsageError("it needs another name: one that Python allows, and that reproducers do not use")
    if not isinstance(operand, Operand):
        raise UsageError(f"it must be Values, Indices, Offsets or Mask, not {operand!r:.60}")
    if isinstance(operand, Indices):
        if operand.unique not in (True, False, "rows"):
            raise UsageError(f'unique must be True, False or "rows", not {operand.unique!r:.60}')
        if not isinstance(operand.padding, int | None) or abs(operand.padding or 0) >= 2**63:
            raise UsageError(f"padding must be an integer, not {operand.padding!r:.60}")


def _own_dtypes(operand: Any) -> list[str]:
    kinds = {"values": ("float", "integer", "bool"), "mask": ("bool", "integer", "float")}.get(
        operand.role, ["integer"]
    )
    held = [name for name, dtype in DTYPES.items() if dtype.kind in kinds]
    return named_dtypes("bool" if operand.dtype is None else operand.dtype, held, "dtype")


def can_pad(dtype: DType, operand: Indices) -> bool:
    return operand.padding is not None and dtype.lowest <= operand.padding <= dtype.highest


def _are_indices(array: Array, operand: Indices, bound: int) -> bool:
    is_real = np.ones(array.shape, bool) if operand.padding is None else array.astype(np.int64) != operand.padding
    real, flat = array[is_real], array.ravel()
    if real.size and not 0 <= real.min() <= real.max() < bound:
        return False
    if operand.sorted and (flat[1:] < flat[:-1]).any():
        return False
    lanes = (
        np.nonzero(is_real.ravel())[0] // array.shape[-1]
        if operand.unique == "rows" and array.ndim and real.size
        else 0
    )
    return not operand.unique or np.unique(real.astype(np.int64) + lanes * bound).size == real.size


def _are_offsets(array: Array, bound: int) -> bool:
    return bool(array.size and array[0] == 0 and array[-1] == bound and (array[1:] >= array[:-1]).all())
