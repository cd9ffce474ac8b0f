# mxnet 1.9.1, mxnet.nd.gather_nd: crash
# When: tuples of length 0.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import mxnet as mx
mx.set_np_shape(True)


def after_fork():
    """MXNet's fork handler turns OpenMP off and no API turns it on, so its settings object is constructed again."""
    get, construct = ('_ZN5mxnet6engine6OpenMP3GetEv', '_ZN5mxnet6engine6OpenMPC1Ev')
    if hasattr(mx.base._LIB, get):
        settings = ctypes.CFUNCTYPE(ctypes.c_void_p)((get, mx.base._LIB))()
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)((construct, mx.base._LIB))(settings)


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
    if tensor.stype != 'default':
        tensor = tensor.tostype('default')
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()


def gather_nd(data, indices):
    return mx.nd.gather_nd(data, indices)


def main():
    after_fork()
    for _ in range(48):
        data = to_tensor(np.array([2.0], 'float32'), 'cpu')
        indices = to_tensor(np.zeros((0, 1), 'int64'), 'cpu')
        out = gather_nd(data, indices)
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
    for _ in range(3):
        child = multiprocessing.get_context("fork").Process(target=guarded, daemon=True)
        child.start()
        child.join(300)
        child.kill()
        if child.exitcode != 0:
            sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
