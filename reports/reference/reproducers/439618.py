# paddle 3.3.1, paddle.put_along_axis: crash
# When: reduce=mean, include_self=True, dtype=uint8, 128 or more indices for one place.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import paddle
REDUCTIONS = {'min': 'amin', 'max': 'amax'}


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


def put_along_axis(data, indices, updates, axis, reduce, include_self, index_fit):
    reduce = REDUCTIONS.get(reduce, reduce)
    return paddle.put_along_axis(data, indices, updates, axis, reduce, include_self, index_fit == 'broadcast')


def main():
    for _ in range(48):
        prepare('cpu')
        data = to_tensor(np.array([2], 'uint8'), 'cpu')
        indices = to_tensor(np.resize(np.array([0], 'int64'), (255,)), 'cpu')
        updates = to_tensor(np.resize(np.array([1], 'uint8'), (255,)), 'cpu')
        out = put_along_axis(data, indices, updates, axis=0, index_fit='corner', reduce='mean', include_self=True)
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
