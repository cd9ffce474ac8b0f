# paddle 3.3.1, paddle.index_put: wrong value with 128 or more indices for one place, an operand or an axis of 65536 or more elements.
# This script did not show the fault when xcheck ran it. The fault may need luck or earlier calls.
import os
os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import paddle
FLOAT8 = {getattr(paddle, name, None): name for name in ('float8_e4m3fn', 'float8_e5m2')}

def prepare(device):
    if device != 'cpu':
        paddle.set_flags({'FLAGS_enable_api_kernel_fallback': False})
    paddle.set_device(device.replace('cuda', 'gpu'))

def to_tensor(array, device):
    return paddle.to_tensor(array)

def to_numpy(tensor):
    if tensor.is_selected_rows():
        selected = tensor.value().get_selected_rows()
        rows = to_numpy(paddle.to_tensor(np.array(selected.get_tensor())))
        table = np.zeros((selected.height(), *rows.shape[1:]), rows.dtype)
        np.add.at(table, selected.rows(), rows)
        return table
    return (tensor.astype('float32') if tensor.dtype == paddle.bfloat16 or float8_dtype(tensor) else tensor).numpy()

def float8_dtype(tensor):
    return FLOAT8.get(tensor.dtype)

def components(indices):
    return tuple(paddle.unbind(indices, -1))

def index_put(data, indices, updates, reduce):
    return paddle.index_put(data, components(indices), updates, accumulate=reduce == 'add')

def main():
    for _ in range(600):
        prepare('cpu')
        data = to_tensor(np.array([[2, 3], [4, 5]], 'int64'), 'cpu')
        indices = to_tensor(np.resize(np.array([1], 'int64'), (65536, 1)), 'cpu')
        updates = to_tensor(np.resize(np.array([9, 10, 11, 12, 13, 14, 15], 'int64'), (65536, 2)), 'cpu')
        out = index_put(data, indices, updates, reduce='add')
        actual = to_numpy(out)
        expected = np.array([[2, 3], [786432, 786435]], 'int64')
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
