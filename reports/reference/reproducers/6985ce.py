# numpy 2.4.6, numpy.take: hang
# When: mode=wrap, an index of 2^30 or more.
# Exits 1 while the fault is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import multiprocessing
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
    indices = to_tensor(np.array([4611686018427387904], 'int64'), 'cpu')
    out = take(data, indices, axis=0, mode='wrap')
    got = to_numpy(out)


# In a child process, so that a crash or a hang also ends with status 1.
for _ in range(1):
    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    child.join(10)
    child.kill()
    if child.exitcode != 0:
        sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
