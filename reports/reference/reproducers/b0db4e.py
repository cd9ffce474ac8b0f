# paddle 3.3.1, paddle.Tensor.__setitem__: wrong value
# When: an array or a mask in the key, data as a view.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import paddle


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
    return (tensor.astype('float32') if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def write(data, key, updates, access):
    if access == 'iadd':
        data[key] += updates
    else:
        data[key] = updates.item() if access == 'fill' else updates
    return data


def strided(array, tensor):
    wide = np.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
    wide[..., ::2] = array
    return tensor(wide)[..., ::2]


def main():
    for _ in range(48):
        prepare('cpu')
        data = strided(np.array([2.0, 3.0], 'float32'), lambda array: to_tensor(array, 'cpu'))
        i = to_tensor(np.array([1], 'int64'), 'cpu')
        updates = to_tensor(np.array([4.0], 'float32'), 'cpu')
        out = write(data, np.s_[i], updates, access='write')
        actual = to_numpy(out)
        expected = np.array([2.0, 4.0], 'float32')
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
