# numpy 2.4.6, numpy.ufunc.at: wrong value with more indices than the axis is long, data of rank 1, updates with fewer axes that broadcast.
import numpy as np
import math
from functools import cache
SHORTEST_BAND, LONGEST_BAND = (2 ** 10, 2 ** 15)
ALIGNMENT = 64

@cache
def poison(dtype, is_written):
    """An infinity shows even when it is multiplied by zero, but would hide what is added to it."""
    values = [np.inf, -np.inf, np.nan] if dtype.kind in 'fc' and (not is_written) else [96]
    return np.resize(np.array(values).astype(dtype), LONGEST_BAND)

class Guarded:
    """Room for an array, between two bands that are at least a row long."""

    def __init__(self, is_written):
        self.is_written = is_written
        self.array = None
        self.read_back = None

    def allocate(self, like):
        row = math.prod(like.shape[1:])
        self.start = min(SHORTEST_BAND * (1 + row // SHORTEST_BAND), LONGEST_BAND)
        self.stop = self.start + like.size
        length = (self.stop + self.start) * like.itemsize
        block = np.empty(length + ALIGNMENT, np.uint8)
        self.flat = block[-block.ctypes.data % ALIGNMENT:][:length].view(like.dtype)
        self.band = poison(like.dtype, self.is_written)[:self.start]
        self.flat[:self.start], self.flat[self.stop:] = (self.band, self.band)
        self.array = self.flat[self.start:self.stop].reshape(like.shape)

    def holding(self, array):
        if self.array is None or self.array.shape != array.shape:
            self.allocate(array)
        self.array[...] = array
        return self.array

    def as_view(self, array, convert, to_numpy):
        """For a conversion that copies: the bands are copied too, and the operand is a view of the copy."""
        self.holding(array)
        flat = convert(self.flat)
        self.read_back = lambda: np.concatenate([to_numpy(flat[:self.start]), to_numpy(flat[self.stop:])])
        self.converted_bands = self.read_back().tobytes()
        return flat[self.start:self.stop].reshape(array.shape)

    def is_intact(self):
        if self.read_back is None:
            return bool(self.flat[:self.start].tobytes() == self.flat[self.stop:].tobytes() == self.band.tobytes())
        return bool(self.read_back().tobytes() == self.converted_bands)

data_memory = Guarded(is_written=True)
data = data_memory.holding(np.array([2.0], 'float32'))
indices_memory = Guarded(is_written=False)
indices = indices_memory.holding(np.array([[[0], [0]], [[0], [0]]], 'int64'))
updates_memory = Guarded(is_written=False)
updates = updates_memory.holding(np.array([3.0, 4.0], 'float32'))
np.add.at(data, tuple(np.moveaxis(indices, -1, 0)), updates)
actual = np.asarray(data)
expected = np.array([16.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
