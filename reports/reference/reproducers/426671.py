# numpy 2.4.6, numpy.take: hang
# When: mode=wrap, an index of 2^30 or more.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np


def to_tensor(array, device):
    if device != 'cpu':
        raise ValueError('NumPy runs on the CPU only')
    return array


def to_numpy(tensor):
    return np.asarray(tensor)


def take(data, indices, axis, mode):
    return np.take(data, indices, axis, mode=mode)


def main():
    data = to_tensor(np.array([2.0], 'float32'), 'cpu')
    indices = to_tensor(np.array([-4611686018427387904], 'int64'), 'cpu')
    out = take(data, indices, axis=0, mode='wrap')
    actual = to_numpy(out)


def guarded():
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
        signal.signal(number, signal.SIG_DFL)  # a framework's own handler may hang
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # end with the parent
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    main()


# In a child process, so that a crash or a hang also ends with status 1.
if __name__ == "__main__":
    for _ in range(1):
        child = multiprocessing.get_context("fork").Process(target=guarded, daemon=True)
        child.start()
        child.join(10)
        child.kill()
        if child.exitcode != 0:
            sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
