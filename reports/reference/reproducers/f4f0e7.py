# tensorflow 2.22.1, tf.gather_nd: wrong value with 128 or more indices for one place, an operand or an axis of 32768 or more elements.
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

def main():
    for _ in range(600):
        tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
        data = tf.constant([2.0], tf.float32)
        indices = tf.constant(np.resize(np.array([0], 'int16'), (32768, 1)), tf.int16)
        try:
            out = tf.gather_nd(data, indices, 0)
            actual = np.asarray(out)
        except Exception as error:
            print('refusing this input is fine:', error)
        else:
            expected = np.resize(np.array([2.0], 'float32'), (32768,))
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
