"""Cases as JSON, and operands from nested lists."""

import contextlib
import math
import os
import stat
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from xcheck.errors import UsageError, unknown
from xcheck.spec.case import COTANGENT, OPERANDS, VIEWS, Case, Derivative, Kind
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, FLOAT8, Array, DType
from xcheck.spec.files import blaming
from xcheck.spec.program import DEFAULT_DTYPES, Attrs, Program

MAX_RANK = 16
MAX_ELEMENTS = 2**26
MAX_INLINE_ELEMENTS = 4096
_LONGEST_PERIOD = 16
_NOT_IN_NUMPY = frozenset(DTYPES[name].numpy for name in ("bfloat16", *FLOAT8))


class Operand(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """An array. A NaN, an infinity or a complex number is a string, as Python writes it."""

    dtype: str | None = None
    shape: list[int] | None = None
    values: Any = None
    file: str | None = None  # a .npy file, relative to the file that holds this
    repeat: list[Any] | None = None  # values that are repeated until they fill the shape


class StoredCase(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    op: str
    attrs: Attrs | None = None
    data: Any = None
    indices: Any = None
    updates: Any = None
    cotangent: Any = None
    others: dict[str, Any] = msgspec.field(default_factory=dict, name="operands")  # those with other names
    derivative: Derivative | None = None
    wrt: list[str] | None = None
    views: dict[str, str] = {}
    mapped: dict[str, int] = {}
    huge: Literal[0, 31, 32] = 0
    program: str | list[str] = []  # its lines, if the op is "program"

    def operands(self) -> dict[str, Operand]:
        given = {name: getattr(self, name) for name in OPERANDS} | self.others
        return {name: _as_operand(name, value) for name, value in given.items() if value is not None}

    def unusual_dtypes(self) -> dict[str, str]:
        """By operand, without those that have the dtype of the data or a default one."""
        dtypes = {name: one.dtype for name, one in self.operands().items() if name not in ("updates", COTANGENT)}
        usual = {"data": ["float32"], "indices": ["int64"]}
        return {
            name: one for name, one in dtypes.items() if one and one not in usual.get(name, DEFAULT_DTYPES.values())
        }


def load_inputs(kind: type[Kind], program: Program, stored: StoredCase, folder: Path) -> Kind:
    """The case of `program` that `stored` describes."""
    written, name_of_op = stored.operands(), "the program" if program.text else program.steps[-1].op.name
    if stored.mapped:
        raise UsageError("a case with `mapped` is one of vmap. `xcheck replay` runs it again.")
    if stored.program and not program.text:
        raise UsageError(f'{name_of_op} takes no program. That needs "op": "program".')
    if missing := [name for name in program.roles if name not in written]:
        raise UsageError(f"{name_of_op} needs {' and '.join(missing)}")
    if surplus := [name for name in written if name not in (*program.roles, COTANGENT)]:
        raise UsageError(f"{name_of_op} takes no {surplus[0]}")
    roles = {name: program.roles.get(name, "values") for name in (*program.roles, COTANGENT) if name in written}
    named = [dtype for name, role in roles.items() if role == "values" and (dtype := written[name].dtype)]
    arrays = {}
    for name, role in roles.items():
        with blaming(name):
            arrays[name] = load_operand(
                written[name], named[0] if named and role == "values" else DEFAULT_DTYPES[role], folder
            )
    differentiable = program.having("values")
    for name in stored.wrt or ():
        if name not in differentiable:
            raise unknown("operand in wrt", name, differentiable)
    for name, view in stored.views.items():
        if name not in arrays or not arrays[name].ndim or view not in VIEWS:
            raise UsageError(f"{name!r} cannot be the view {view!r}. Views are: {', '.join(VIEWS)}.")
    derivative = stored.derivative or ("backward" if COTANGENT in arrays else None)
    wrt = tuple(name for name in differentiable if name in (stored.wrt or differentiable)) if derivative else ()
    return kind(program, arrays, derivative, wrt, stored.views, huge=stored.huge)


def extent(shape: Sequence[int]) -> int:
    """The size without the empty axes: positions along the others are worked out all the same."""
    return math.prod(filter(None, shape))


def _check_shape(shape: Sequence[int]) -> None:
    if len(shape) > MAX_RANK or extent(shape) > MAX_ELEMENTS:
        raise UsageError(f"the shape {list(shape)} is past the limit of rank {MAX_RANK} and {MAX_ELEMENTS} elements")


def _as_operand(name: str, value: Any) -> Operand:
    with blaming(name):
        if isinstance(value, Operand):
            return value
        return msgspec.convert(value, Operand, strict=False) if isinstance(value, dict) else Operand(values=value)


def load_operand(operand: Operand, default_dtype: str, folder: Path) -> Array:
    name = operand.dtype or default_dtype
    if name not in DTYPES:
        raise unknown("dtype", name, DTYPES)
    shape = operand.shape
    _check_shape(shape or ())
    if operand.file is not None:
        array = _load_npy(folder, operand.file, DTYPES[name])
    else:
        array = array_from_lists(operand.values if operand.repeat is None else operand.repeat, DTYPES[name])
    if operand.repeat is not None:
        if not operand.repeat or shape is None or min(shape, default=0) < 0 or operand.values or operand.file:
            raise UsageError("repeat needs a shape and at least one value, and takes the place of values or file")
        return np.resize(array, shape)
    if shape is None or tuple(shape) == array.shape:
        return array
    if (array.ndim > 1 and array.size) or math.prod(shape) != array.size or min(shape, default=0) < 0:
        raise UsageError(f"the values have shape {list(array.shape)}, not {shape}")
    return array.reshape(shape)


def _load_npy(folder: Path, name: str, dtype: DType) -> Array:
    path = Path(os.path.realpath(folder / name))  # Path.resolve raises on a loop of links
    if not path.is_relative_to(folder.resolve()):
        raise UsageError(f"{name!r} lies outside {folder}")
    with blaming(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise UsageError("not a plain file")
        try:
            with warnings.catch_warnings(action="ignore"):
                array: Array = np.lib.format.open_memmap(path, mode="r")  # refuses pickles, and reads only the header
        except OSError:
            raise
        except Exception as error:  # the header is Python source, and NumPy lets its parser's errors through
            raise UsageError(f"not a valid .npy file: {error!s:.200}") from None
        if array.dtype.kind not in "biufc" or array.dtype.newbyteorder("=") not in DTYPE_OF:
            raise UsageError(f"it must hold numbers of one of the dtypes {', '.join(DTYPES)}")
        _check_shape(array.shape)
        return _cast(np.asarray(array), dtype)


def _cast(array: Array, dtype: DType) -> Array:
    """A copy in `dtype`, by the rule for nested lists. If any value breaks that, one of the suspects does."""
    suspects = list(array.flat[:1])
    if array.size and not dtype.inexact and array.dtype.kind in "iuf":
        suspects += [array.min(), array.max()]
        suspects += list(array[array != np.floor(array)][:1]) if array.dtype.kind == "f" else []
    for suspect in suspects:
        _number(suspect.item(), dtype)
    with np.errstate(all="ignore"):
        cast = array.astype(dtype.numpy)
    for part in (np.real, np.imag)[: 1 + (dtype.kind == "complex")] if dtype.inexact else ():
        for overflowed in array[np.isinf(part(cast)) & ~np.isinf(part(array))][:1]:
            raise _not_a_value(overflowed.item(), dtype)
    return cast


def array_from_lists(values: Any, dtype: DType) -> Array:
    """Nested lists as an array. Only floats may be changed by that, and only by rounding."""
    shape: list[int] = []
    items = [values]
    while items and isinstance(items[0], list):
        shape.append(len(items[0]))
        if len(shape) > MAX_RANK:
            raise UsageError(f"nested more than {MAX_RANK} deep")
        if not all(isinstance(item, list) and len(item) == shape[-1] for item in items):
            raise UsageError("the rows have different lengths")
        items = [element for item in items for element in item]
    numbers = [_number(item, dtype) for item in items]
    return (_cast(np.array(numbers), dtype) if dtype.inexact else np.array(numbers, dtype.numpy)).reshape(shape)


def _number(item: Any, dtype: DType) -> complex:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if dtype.inexact and not isinstance(item, bool):
            return complex(item) if dtype.kind == "complex" else float(item)
        if not dtype.inexact and item == int(item) and dtype.lowest <= item <= dtype.highest:
            return int(item)
    raise _not_a_value(item, dtype)


def _not_a_value(item: Any, dtype: DType) -> UsageError:
    return UsageError(f"{item!r:.40} is not a value of dtype {dtype.name}")


def to_lists(array: Array) -> Any:
    """Nested lists that strict JSON can hold, with the shortest digits that give the same value back."""

    def written(value: Any) -> Any:
        return float(str(value)) if np.isfinite(value) and array.dtype.kind == "f" else str(value).strip("()")

    if array.dtype.kind in "biu":
        return array.tolist()
    array = in_plain_numpy(array)
    if (
        array.dtype.kind == "f"
        and np.isfinite(array).all()
        and (np.abs(array) < 2**11).all()
        and (array == np.rint(array)).all()
    ):
        return array.tolist()
    return np.array([written(value) for value in array.ravel()], object).reshape(array.shape).tolist()


def period_of(array: Array) -> int | None:
    """After how many elements a long array repeats itself, if that is only a few."""
    flat = array.ravel()
    return next(
        (step for step in range(1, _LONGEST_PERIOD + 1) if flat[step:].tobytes() == flat[:-step].tobytes()), None
    )


def in_plain_numpy(array: Array) -> Array:
    """The same values in a dtype that plain NumPy has."""
    return array.astype(np.float32) if array.dtype in _NOT_IN_NUMPY else array


def store_operand(array: Array, file: str | None = None, files: dict[str, Array] | None = None) -> Operand:
    """`array` for JSON. If it is large and `files` is given, it goes there under the name `file`."""
    dtype, shape = array.dtype.name, list(array.shape)
    if files is not None and file is not None and array.size > MAX_INLINE_ELEMENTS:
        files[file] = in_plain_numpy(array)
        return Operand(dtype, shape, file=file)
    return Operand(dtype, shape, to_lists(array))


def store_case(case: Case, prefix: str = "", files: dict[str, Array] | None = None) -> StoredCase:
    operands = {name: store_operand(array, f"{prefix}{name}.npy", files) for name, array in case.operands.items()}
    program = case.program
    fields: dict[str, Any] = {name: operands.pop(name) for name in OPERANDS if name in operands}
    fields |= {"derivative": case.derivative, "wrt": list(case.wrt) or None, "views": case.views}
    fields |= {"mapped": case.mapped, "huge": case.huge, "program": program.text}
    return StoredCase(program.steps[-1].op.reference, program.attrs, others=operands, **fields)
