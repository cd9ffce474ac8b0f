# mxnet 1.9.1, mxnet.nd.NDArray.__setitem__: wrong value with a negative index.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def find_device(device):
    kind, _, number = device.replace('cuda', 'gpu').partition(':')
    if kind not in mx.cpu().devstr2type:
        raise ValueError("MXNet's devices are cpu and cuda")
    if kind == 'gpu' and int(number or 0) not in range(mx.context.num_gpus()):
        raise ValueError(f'MXNet sees {mx.context.num_gpus()} GPU(s)')
    return mx.context.Context(kind, int(number or 0))

def to_tensor(array, device):
    return mx.nd.array(array, None if device == 'cpu' else find_device(device), array.dtype)

def share(array):
    if array.dtype == 'int8':
        return to_tensor(array, 'cpu')
    return mx.nd.from_numpy(array.view())

import math
from functools import cache
SHORTEST_BAND, LONGEST_BAND = (2 ** 10, 2 ** 15)
ALIGNMENT = 64

@cache
def poison(dtype, is_written):
    """An infinity shows even when it is multiplied by zero, but would hide what is added to it."""
    values = [np.inf, -np.inf, np.nan] if dtype.kind in 'fc' and (not is_written) else [96]
    return np.tile(np.array(values).astype(dtype), LONGEST_BAND // len(values) + 1)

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
        band = poison(like.dtype, self.is_written)[:self.start]
        self.before, self.after = (self.flat[:self.start], self.flat[self.stop:])
        self.before[:], self.after[:] = (band, band)
        self.band, self.read_back = (band.tobytes(), None)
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
        if self.read_back is None:
            self.band = to_numpy(flat[:self.start]).tobytes()
        self.read_back = lambda: (to_numpy(flat[:self.start]), to_numpy(flat[self.stop:]))
        return flat[self.start:self.stop].reshape(array.shape)

    def is_intact(self):
        before, after = (self.before, self.after) if self.read_back is None else self.read_back()
        return bool(before.tobytes() == after.tobytes() == self.band)

data_memory = Guarded(is_written=True)
data = share(data_memory.holding(np.array([2.0], 'float32')))
i_memory = Guarded(is_written=False)
i = share(i_memory.holding(np.array([-1], 'int64')))
updates_memory = Guarded(is_written=False)
updates = share(updates_memory.holding(np.array([3.0], 'float32')))
data[i] = updates
mx.nd.waitall()
actual = data.asnumpy()
expected = np.array([3.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
