# tensorflow 2.22.1, tf.Variable.scatter: accepts invalid input with data of rank 2 or more.
import os
os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf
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

def main():
    for _ in range(48):
        tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
        data_memory = Guarded(is_written=False)
        data = tf.experimental.dlpack.from_dlpack(data_memory.holding(np.array([[[2.0], [3.0]]], 'float32')).__dlpack__())
        indices_memory = Guarded(is_written=False)
        indices = tf.experimental.dlpack.from_dlpack(indices_memory.holding(np.array([[[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]]], 'int64')).__dlpack__())
        updates_memory = Guarded(is_written=False)
        updates = tf.experimental.dlpack.from_dlpack(updates_memory.holding(np.array([[[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]], [[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]], [[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]]], 'float32')).__dlpack__())
        try:
            out = tf.Variable(data).scatter_sub(tf.IndexedSlices(updates, indices)).value()
            actual = np.asarray(out)
        except Exception as error:
            print('raised as expected:', error)
        else:
            raise AssertionError(f'expected an error, got {actual}')

def guarded():
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
        signal.signal(number, signal.SIG_DFL)  # a framework's own handler may hang
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # end with the parent
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    main()

# In a child process, so that a crash or a hang also ends with status 1.
if __name__ == "__main__":
    for _ in range(3):
        child = multiprocessing.get_context("fork").Process(target=guarded, daemon=True)
        child.start()
        child.join(300)
        child.kill()
        if child.exitcode != 0:
            sys.exit("the child process failed" if child.exitcode else "still running")
