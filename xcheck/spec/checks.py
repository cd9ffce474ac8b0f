"""What the operands of any op must be like."""

from collections.abc import Mapping

import numpy as np

from xcheck.errors import UsageError
from xcheck.spec.case import Case
from xcheck.spec.casefile import extent
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array, Shape
from xcheck.spec.program import Role

MAX_MOVED = 2**24  # elements read or written; the oracle needs tens of bytes for each


class InvalidShapes(UsageError):
    """The shapes or the attributes do not fit the op. `feature` says how, in the vocabulary."""

    def __init__(self, feature: str, message: str) -> None:
        super().__init__(message)
        self.feature = feature


class TooLarge(UsageError):
    """The case asks for more than can be judged."""


def broadcasts_to(shape: Shape, target: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(have in (1, need) for have, need in pairs)


def unfit_updates(updates: Shape, moved: Shape, rule: str = "", name: str = "updates") -> InvalidShapes:
    if len(updates) != len(moved):
        feature = "low_rank_updates" if len(updates) < len(moved) else "high_rank_updates"
    else:
        is_short = any(have < need for have, need in zip(updates, moved, strict=True))
        feature = "short_updates" if is_short else "long_updates"
    return InvalidShapes(feature, f"{name} of shape {updates} do not fit the shape {moved}{rule}")


def check_moved(shape: Shape, operands: Mapping[str, Array], verb: str = "moves") -> None:
    """Small operands can ask for the product of their sizes."""
    if extent(shape) > max(MAX_MOVED, *(array.size for array in operands.values())):
        raise TooLarge(f"the case {verb} a block of shape {list(shape)}, past the limit of {MAX_MOVED:,} elements")


def check_dtype(name: str, array: Array, role: Role, data: Array) -> None:
    if array.dtype not in DTYPE_OF:
        raise UsageError(f"{name} has dtype {array.dtype}, which is none of: {', '.join(DTYPES)}")
    if role in ("indices", "offsets") and DTYPE_OF[array.dtype].kind != "integer":
        raise UsageError(f"{name} must be integers, not {array.dtype}")
    if role == "mask" and array.dtype != bool:
        raise UsageError(f"{name} must have dtype bool, not {array.dtype}")
    if role == "values" and array.dtype != data.dtype:
        raise UsageError(f"{name} has dtype {array.dtype}, but data has {data.dtype}")


def check_derivative(case: Case, out_shape: Shape) -> None:
    if not case.dtype.inexact:
        raise UsageError(f"{case.dtype.name} data has no gradient")
    if (case.cotangent is None) != (case.derivative == "forward_mode"):
        raise UsageError(f"{case.derivative} takes {'a' if case.cotangent is None else 'no'} cotangent")
    if case.cotangent is not None and case.cotangent.shape != out_shape:
        raise UsageError(f"the cotangent has shape {case.cotangent.shape}, but the result {out_shape}")
    if case.cotangent is not None and not np.isfinite(case.cotangent).all():
        raise UsageError("the cotangent must be finite")
