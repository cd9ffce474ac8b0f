# paddle 3.3.1, paddle.scatter: wrong gradient with updates larger than the indices.
import os
os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import paddle

def main():
    for _ in range(48):
        paddle.set_device('cpu')
        data = paddle.to_tensor([2.0], 'float32')
        indices = paddle.to_tensor(np.zeros((0,), 'int64'), 'int64')
        updates = paddle.to_tensor([3.0], 'float32')
        data.stop_gradient = False
        updates.stop_gradient = False
        out = paddle.scatter(data, indices, updates, overwrite=True)
        out.backward(paddle.to_tensor([1.0], 'float32'))
        actual = updates.grad.numpy()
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
