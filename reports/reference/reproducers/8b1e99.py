# paddle 3.3.1, paddle.program: wrong gradient with dtype=float64, a write with index arrays, a write to an operand, the step add_at.
import os
os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import paddle

def vjp(function, *primals):
    paddle.set_grad_enabled(True)
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return (out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))

def main():
    for _ in range(48):
        paddle.set_device('cpu')

        def program(a, i2):
            a[i2] += -2
            return a
        a = paddle.to_tensor([1.0, 2.0], 'float64')
        i2 = paddle.to_tensor([0, 1], 'int64')
        out, pullback = vjp(lambda a: program(a.clone(), i2), a)
        d_a, = pullback(paddle.to_tensor([1.0, 1.0], 'float64'))
        actual = d_a.numpy()
        expected = np.array([1.0, 1.0], 'float64')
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
