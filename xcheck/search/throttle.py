"""Keeping large cases from eating a budget, as they would on a kernel that loops in Python."""

from collections import deque
from collections.abc import Iterable
from math import inf, prod
from statistics import median_low

from xcheck.execute.costs import CostModel, operand_shapes
from xcheck.spec.case import Batch
from xcheck.spec.dtypes import Shape
from xcheck.spec.vocabulary import LARGE

# Of a time budget: the most that one case may be expected to take, and the most for all large cases together.
_SHARE_OF_ONE, _SHARE_OF_ALL = 0.15, 0.6
_GROWTH = 512  # how much larger than one that has run a case may be, since time may grow faster than size
_USUAL = 4  # a case is large if it is this many times the median
_REMEMBERED = 64


class SizeThrottle:
    """Without `seconds` only a timeout counts, so that a budget in cases draws the same on every machine."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds
        self.ceiling, self.least_large = inf, LARGE
        self.clock = self.large_seconds = 0.0
        self._elements: deque[int] = deque(maxlen=_REMEMBERED)
        self._costs = CostModel()

    def note(self, batch: Batch, clock: float, too_slow: bool) -> None:
        """`clock` is the search's time now that `batch` is done."""
        elements, spent, self.clock = max(map(prod, operand_shapes(batch))), clock - self.clock, clock
        is_large = elements >= self.least_large
        if too_slow and is_large:
            self.ceiling = elements // 4
        if self.seconds is not None:
            self.large_seconds += spent * is_large
            self._costs.note(batch, spent)
        if self.seconds is not None or len(self._elements) < _REMEMBERED:
            self._elements.append(elements)
            self.least_large = max(LARGE, _USUAL * median_low(self._elements))

    def affords(self, shapes: Iterable[Shape]) -> bool:
        """Whether the next case may have operands of these shapes."""
        shapes = list(shapes)
        if (elements := max(map(prod, shapes))) < self.least_large:
            return True
        if elements > self.ceiling or self.seconds is None or not self._elements:
            return elements <= self.ceiling
        if self.large_seconds > _SHARE_OF_ALL * max(self.clock, _SHARE_OF_ONE * self.seconds):
            return False
        return self._costs.expected(shapes, _GROWTH) <= min(_SHARE_OF_ONE * self.seconds, self.seconds - self.clock)
