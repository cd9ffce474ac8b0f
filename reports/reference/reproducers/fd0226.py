# mxnet 1.9.1, mxnet.program: wrong value
# When: a negative index, a write with index arrays, a write to an operand, the step add_at.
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


def main():
    after_fork()
    for _ in range(48):
        def program(x, a, i):
            x[i] += a
    
        x = to_tensor(np.array([1.0, 2.0, 3.0], 'float32'), 'cpu')
        a = to_tensor(np.array([4.0, 5.0, 6.0], 'float32'), 'cpu')
        i = to_tensor(np.array([1, -3, -1], 'int64'), 'cpu')
        program(x, a, i)
        actual = to_numpy(x)
        expected = np.array([6.0, 6.0, 9.0], 'float32')
        np.testing.assert_array_equal(actual, expected)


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
