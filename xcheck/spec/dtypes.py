"""The dtypes of the spec. Each list starts with the plainest, which is what shrinking prefers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from xcheck.errors import unknown

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

FLOATS = ("float32", "float64", "float16", "bfloat16")
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")  # drawn only where a check asks for them
COMPLEXES = ("complex64", "complex128")
INDEX_DTYPES = ("int64", "int32", "int16", "int8", "uint8", "uint16", "uint32", "uint64")
VALUE_DTYPES = (*FLOATS, *INDEX_DTYPES, "bool", *COMPLEXES)


@dataclass(frozen=True)
class DType:
    """What the oracle and the generator need to know of a dtype. For a complex one, that is of each part."""

    name: str
    numpy: np.dtype[Any]
    kind: Literal["bool", "integer", "float", "complex"]
    lowest: float
    highest: float
    precision: int  # significant bits
    tiny: float = 1  # the smallest normal value

    @property
    def inexact(self) -> bool:
        return self.kind in ("float", "complex")

    def widen(self, values: Array) -> Array:
        """Inexact values in the precision that the oracle computes in."""
        return values.astype(np.complex128 if self.kind == "complex" else np.float64, copy=False)


def _describe(name: str) -> DType:
    dtype = np.dtype(getattr(ml_dtypes, name) if name in ("bfloat16", *FLOAT8) else name)
    if name == "bool":
        return DType(name, dtype, "bool", 0, 1, 1)
    if name in INDEX_DTYPES:
        bounds = np.iinfo(dtype)
        return DType(name, dtype, "integer", bounds.min, bounds.max, bounds.max.bit_length())
    limits = cast(Any, ml_dtypes).finfo(dtype)
    kind: Literal["float", "complex"] = "complex" if name in COMPLEXES else "float"
    return DType(name, dtype, kind, float(limits.min), float(limits.max), limits.nmant + 1, float(limits.tiny))


DTYPES = {name: _describe(name) for name in (*VALUE_DTYPES, *FLOAT8)}
# `numpy.dtype.name` is slow enough to show in a profile.
DTYPE_OF = {dtype.numpy: dtype for dtype in DTYPES.values()}


def named_dtypes(given: Any, held: Collection[str], what: str) -> list[str]:
    """Of one dtype or a list: each a name, or the object of any library, such as np.float32 or torch.float32."""
    objects = given if isinstance(given, list | tuple | set) else [given]
    names = [str(getattr(one, "__name__", getattr(one, "name", one))).rpartition(".")[2].lower() for one in objects]
    for name in names or [""]:
        if name not in held:
            raise unknown(what, name, held)
    return list(dict.fromkeys(names))
