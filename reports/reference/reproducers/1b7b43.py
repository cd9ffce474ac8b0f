# mxnet 1.9.1, mxnet.nd.gather_nd: gradient crashes with a negative index.
import os
os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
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
        indices = mx.nd.array([[-1]], dtype='int64')
        try:
            with mx.autograd.record():
                data.attach_grad()
                out = mx.nd.gather_nd(data, indices)
        except Exception as error:
            print('refusing this input is fine:', error)
        else:
            out.backward(mx.nd.array([1.0], dtype='float32'))
            actual = data.grad.asnumpy()
            print('got', actual)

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
