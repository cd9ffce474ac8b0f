# mxnet 1.9.1, mxnet.np.take: wrong gradient with axis=None, an empty operand.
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

def main():
    after_fork()
    for _ in range(48):
        data = mx.nd.array([2.0], dtype='float32')
        indices = mx.nd.array(np.zeros((0,), 'int64'), dtype='int64')
        with mx.autograd.record():
            data.attach_grad()
            out = mx.np.take(data.as_np_ndarray(), indices.as_np_ndarray(), None, 'raise').as_nd_ndarray()
        out.backward(mx.nd.array(np.zeros((0,), 'float32'), dtype='float32'))
        actual = data.grad.asnumpy()
        expected = np.array([0.0], 'float32')
        print('expected', expected, 'got', actual)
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
            sys.exit("the child process failed" if child.exitcode else "still running")
