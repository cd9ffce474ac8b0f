# mxnet 1.9.1, mxnet.nd.contrib.index_copy: crash
# When: an empty operand.
# Exits 1 while the fault is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import sys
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


def to_numpy(tensor):
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()


def index_copy(data, indices, updates):
    return mx.nd.contrib.index_copy(data, indices, updates)


def main():
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    for _ in range(48):
        data = to_tensor(np.array([2.0], 'float32'), 'cpu')
        indices = to_tensor(np.zeros((0,), 'int64'), 'cpu')
        updates = to_tensor(np.zeros((0,), 'float32'), 'cpu')
        out = index_copy(data, indices, updates)
        got = to_numpy(out)


# In a child process, so that a crash or a hang also ends with status 1.
for _ in range(3):
    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    child.join(300)
    child.kill()
    if child.exitcode != 0:
        sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
