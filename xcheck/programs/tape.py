"""Every number that a run of a program computes, and how each depends on earlier ones."""

from collections.abc import Iterable

import numpy as np

from xcheck.spec.dtypes import Array

# Which numbers were computed, from which earlier ones, and the derivative of each by that. All three broadcast.
Link = tuple[Array, Array, Array | float]


class Tape:
    """A number is known by its position here, its *node*. To move a number is to move its node."""

    def __init__(self) -> None:
        self.values: Array = np.empty(0)
        self._links: list[Link] = []

    def add(self, values: Array) -> Array:
        """New nodes for these values."""
        first = len(self.values)
        self.values = np.concatenate([self.values, np.asarray(values, np.float64).ravel()])
        return np.arange(first, len(self.values)).reshape(values.shape)

    def link(self, links: Iterable[Link]) -> None:
        self._links += [(nodes.copy(), sources.copy(), slope) for nodes, sources, slope in links]

    def gradient(self, nodes: Array, cotangent: Array, magnitudes: bool = False) -> Array:
        """For every node. With `magnitudes` nothing cancels, which bounds each partial sum in any order."""
        total = np.zeros(len(self.values))
        np.add.at(total, nodes, np.abs(cotangent) if magnitudes else cotangent)
        for computed, sources, slope in reversed(self._links):
            np.add.at(total, *np.broadcast_arrays(sources, total[computed] * (np.abs(slope) if magnitudes else slope)))
        return total
