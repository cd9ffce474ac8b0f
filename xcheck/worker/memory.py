"""Where operands lie: between guard bands, or in a huge block of memory that is never touched as a whole.

Reproducers quote these classes.
"""

from __future__ import annotations

import ctypes
import math
import mmap
import sys
from functools import cache
from typing import Any

import numpy as np

SHORTEST_BAND, LONGEST_BAND = 2**10, 2**15  # in elements
ALIGNMENT = 64  # in bytes, which some frameworks need in order to share memory
REACH = 2**31  # how many elements before its start a wrapped 32-bit offset points
NO_RESERVE = 0x4000 if sys.platform == "linux" else 0


@cache
def poison(dtype: Any, is_written: bool) -> Any:
    """An infinity shows even when it is multiplied by zero, but would hide what is added to it."""
    values = [np.inf, -np.inf, np.nan] if dtype.kind in "fc" and not is_written else [96]
    return np.tile(np.array(values).astype(dtype), LONGEST_BAND // len(values) + 1)


class Guarded:
    """Room for an array, between two bands that are at least a row long."""

    def __init__(self, is_written: bool) -> None:
        self.is_written = is_written
        self.array: Any = None
        self.read_back: Any = None

    def allocate(self, like: Any) -> None:
        row = math.prod(like.shape[1:])
        self.start = min(SHORTEST_BAND * (1 + row // SHORTEST_BAND), LONGEST_BAND)
        self.stop = self.start + like.size
        length = (self.stop + self.start) * like.itemsize
        block = np.empty(length + ALIGNMENT, np.uint8)
        self.flat = block[-block.ctypes.data % ALIGNMENT :][:length].view(like.dtype)
        band = poison(like.dtype, self.is_written)[: self.start]
        self.before, self.after = self.flat[: self.start], self.flat[self.stop :]
        self.before[:], self.after[:] = band, band
        self.band, self.read_back = band.tobytes(), None
        self.array = self.flat[self.start : self.stop].reshape(like.shape)

    def holding(self, array: Any) -> Any:
        if self.array is None or self.array.shape != array.shape:
            self.allocate(array)
        self.array[...] = array
        return self.array

    def as_view(self, array: Any, convert: Any, to_numpy: Any) -> Any:
        """For a conversion that copies: the bands are copied too, and the operand is a view of the copy."""
        self.holding(array)
        flat = convert(self.flat)
        if self.read_back is None:  # a narrow dtype may have no infinity
            self.band = to_numpy(flat[: self.start]).tobytes()
        self.read_back = lambda: (to_numpy(flat[: self.start]), to_numpy(flat[self.stop :]))
        return flat[self.start : self.stop].reshape(array.shape)

    def is_intact(self) -> bool:
        before, after = (self.before, self.after) if self.read_back is None else self.read_back()
        return bool(before.tobytes() == after.tobytes() == self.band)


class Spread:
    """An array that has `length` rows along `axis`. Those at `rows` hold `array`, and the others are zero.

    The system hands out a page of it only once that is written. Zeros lie before it too, where an offset may point.
    """

    def __init__(self, array: Any, axis: int, length: int, rows: list[int]) -> None:
        shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
        size = (REACH + math.prod(shape)) * array.itemsize
        self.block = mmap.mmap(-1, size + -size % mmap.PAGESIZE, mmap.MAP_PRIVATE | NO_RESERVE)
        if hasattr(mmap, "MADV_NOHUGEPAGE"):
            self.block.madvise(mmap.MADV_NOHUGEPAGE)
        self.flat = np.frombuffer(self.block, array.dtype)
        self.array = self.flat[REACH : REACH + math.prod(shape)].reshape(shape)
        self.planted = (slice(None),) * axis + (rows,)
        self.array[self.planted] = array

    def is_intact(self) -> bool:
        """Whether the other rows are still zero. Only the pages that the system has handed out are read."""
        pages = self.flat.reshape(len(self.block) // mmap.PAGESIZE, -1)
        used = np.zeros(len(pages), np.uint8)
        address, size = ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(len(self.block))
        ctypes.CDLL(None).mincore(address, size, ctypes.c_void_p(used.ctypes.data))
        runs = np.flatnonzero(np.diff((used & 1).astype(bool), prepend=False, append=False)).reshape(-1, 2)
        written = sum(np.count_nonzero(pages[start:stop]) for start, stop in runs)
        return bool(written <= np.count_nonzero(self.array[self.planted]))


def planted_rows(tensor: Any, to_numpy: Any, rows_by_length: dict[int, list[int]]) -> Any:
    """As an array, in which an axis that has the length of a spread one keeps only the planted rows."""
    for axis, length in enumerate(getattr(tensor, "shape", ())):
        if length in rows_by_length:
            keys = [(slice(None),) * axis + (slice(row, row + 1),) for row in rows_by_length[length]]
            return np.concatenate([to_numpy(tensor[key]) for key in keys], axis)
    return to_numpy(tensor)
