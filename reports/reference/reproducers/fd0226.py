# mxnet 1.9.1, mxnet.program: wrong value with a negative index, a write with index arrays, a write to an operand, the step assign.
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

def program(x, a, i):
    x[i] = a
x_memory = Guarded(is_written=True)
x = share(x_memory.holding(np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]], 'float32')))
a_memory = Guarded(is_written=False)
a = share(a_memory.holding(np.array([[10.0, 11.0, 12.0], [13.0, 14.0, 15.0], [16.0, 17.0, 18.0]], 'float32')))
i_memory = Guarded(is_written=False)
i = share(i_memory.holding(np.array([0, -1, 1], 'int64')))
program(x, a, i)
actual = x.asnumpy()
expected = np.array([[10.0, 11.0, 12.0], [16.0, 17.0, 18.0], [13.0, 14.0, 15.0]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
