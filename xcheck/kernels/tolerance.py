"""How far a kernel's result may lie from that of its reference. The manual's page on kernels gives the reasons."""

from dataclasses import dataclass
from math import sqrt
from typing import Protocol

import numpy as np

from xcheck.spec.dtypes import DTYPES, FLOAT8, Array, DType

ERROR_FACTOR = 4  # on the error that the reference makes in the kernel's dtype
ROUNDINGS = 4  # that any result may suffer, and that any input may be off by
_LARGEST_SAFE = 8  # up to which inputs make no reference overflow float64
_SINGLE = DTYPES["float32"]


@dataclass(frozen=True)
class Character:
    """What a few fixed cases tell of one output of the reference."""

    moves: bool = False  # each of its values is one of the inputs
    integral: bool = False  # integers give integers, as in sums and products
    scale: float = 1  # its size when the inputs are about 1


class Evaluations(Protocol):
    """One output of the reference for one case, in float64. Each costs a call, the first time."""

    def wide(self) -> Array: ...

    def narrow(self) -> Array | None:
        """In the kernel's dtypes, if the reference can be run in those."""

    def magnitudes(self) -> Array:
        """For the absolute values of the inputs: of a sum, the sum of the sizes of its terms."""

    def sensitivity(self, roundoff: float) -> Array:
        """How far each element moves when the inputs are off by this share."""


@dataclass(frozen=True)
class Setting:
    """What a case says of the arithmetic."""

    dtypes: list[DType]  # of the inputs that are floats
    has_integers: bool  # whether they hold nothing else
    largest: float  # in size, of their values
    longest: int  # of the axes, and so about the most terms of a sum
    is_gradient: bool


def is_plainly_right(actual: Array, wide: Array, dtype: DType, setting: Setting, character: Character) -> bool:
    """Whether it is within the least slack, which needs no further call of the reference."""
    if not dtype.inexact or character.moves or (character.integral and setting.has_integers):
        return False
    error = np.abs(actual - wide).max()
    return bool(np.isfinite(error) and error <= ROUNDINGS * _roundoff(_working(dtype, setting)) * np.abs(wide).max())


def slack_for(runs: Evaluations, dtype: DType, setting: Setting, character: Character, thorough: bool) -> Array:
    """About the float64 result. It is 0 where only its rounded value will do, and infinite where any value will.

    Unless `thorough`, it leaves out the terms that cost the most calls, and so may be too small.
    """
    wide, narrow, working = runs.wide(), runs.narrow() if thorough else None, _working(dtype, setting)
    if working.precision > _SINGLE.precision and (wide.astype(np.float32) == wide).all():
        working = _SINGLE  # the reference may cast to float32 on its way
    unit = _roundoff(working)
    moved = runs.sensitivity(ROUNDINGS * unit) if thorough else np.zeros(())
    if not dtype.inexact:  # a tie or a threshold may go either way
        return np.where(moved > 0, np.inf, min(_largest(moved), 1))
    sizes = np.fmax(np.abs(wide), runs.magnitudes())
    floor = character.scale * (max(1, setting.largest) if setting.is_gradient else 1)
    terms = np.fmax(sizes, floor) if setting.is_gradient else sizes
    slack = (
        (0 if narrow is None else ERROR_FACTOR * _largest(narrow - wide))
        + 2 * _largest(moved)
        + ROUNDINGS * unit * max(_largest(sizes), floor)
        + (sqrt(setting.longest) * unit + setting.longest * min(unit, _roundoff(_SINGLE)) / 2) * terms
        + _roundoff(dtype) * np.maximum(np.abs(wide), dtype.tiny)
    )
    agrees = True if narrow is None else narrow == wide.astype(dtype.numpy).astype(np.float64)
    is_exact = character.moves | (character.integral and setting.has_integers) & (sizes <= 0.5 / unit)
    slack = np.where((is_exact & agrees) | ~np.isfinite(wide), 0, slack)
    overflows = np.isfinite(wide) & (
        (np.abs(wide) > dtype.highest) | ((sizes > working.highest) & (not character.moves))
    )
    if narrow is not None:
        overflows |= np.isfinite(narrow) != np.isfinite(wide)
    if setting.largest > _LARGEST_SAFE and np.isnan(wide).any():  # the reference itself may have overflowed
        overflows |= ~np.isfinite(wide)
    return np.where(overflows, np.inf, slack)


def _working(dtype: DType, setting: Setting) -> DType:
    """The narrowest dtype that a kernel may compute in. None computes in float8."""
    floats = [one for one in (dtype, *setting.dtypes) if one.inexact and one.name not in FLOAT8]
    return min(floats, key=lambda one: one.precision, default=_SINGLE)


def _roundoff(dtype: DType) -> float:
    return 2.0**-dtype.precision


def _largest(array: Array) -> float:
    return float(np.abs(array[np.isfinite(array)]).max(initial=0))
