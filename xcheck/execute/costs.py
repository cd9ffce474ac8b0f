"""How long a case may be expected to take, from the cases that have been timed."""

from collections import deque
from math import inf, prod

import numpy as np

from xcheck.spec.case import Batch
from xcheck.spec.dtypes import Shape

_REMEMBERED = 12  # for each order of magnitude, so that small cases do not push out large ones
_BITS_PER_MAGNITUDE = 3


def operand_shapes(batch: Batch) -> list[Shape]:
    return [batch.shapes[name] for name in batch.program.roles]


class CostModel:
    def __init__(self) -> None:
        self._timed: dict[tuple[int, int], deque[tuple[list[int], float]]] = {}

    def note(self, batch: Batch, seconds: float) -> None:
        extents = _extents(operand_shapes(batch))
        key = len(extents), max(extents).bit_length() // _BITS_PER_MAGNITUDE
        self._timed.setdefault(key, deque(maxlen=_REMEMBERED)).append((extents, seconds / len(batch)))

    def expected(self, shapes: list[Shape], most_growth: float = inf) -> float:
        """At most, if time grows no faster than any extent. Only cases at most so many times smaller are gone by."""
        extents = _extents(shapes)
        timed = [sample for (length, _), samples in self._timed.items() if length == len(extents) for sample in samples]
        if not timed:
            return inf
        growth = np.maximum(1, (np.array(extents) / np.array([sample[0] for sample in timed])).max(axis=1))
        return float(np.where(growth > most_growth, inf, growth * [sample[1] for sample in timed]).min())


def _extents(shapes: list[Shape]) -> list[int]:
    """What a kernel's time may follow: the elements of each operand, its rows, and its first axis."""
    return [max(1, prod(part)) for shape in shapes for part in (shape, shape[:-1], shape[:1])]
