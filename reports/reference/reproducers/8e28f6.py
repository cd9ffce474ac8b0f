# paddle 3.3.1, paddle.take_along_axis: wrong value
# When: index_dtype=int16 or int8 or uint8.
# Exits 1 while the fault is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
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
    return (tensor.astype('float32') if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def take_along_axis(data, indices, axis, index_fit):
    return paddle.take_along_axis(data, indices, axis, broadcast=index_fit == 'broadcast')


def main():
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    for _ in range(48):
        prepare('cpu')
        data = to_tensor(np.array([2.0], 'float32'), 'cpu')
        indices = to_tensor(np.array([0], 'int16'), 'cpu')
        try:
            out = take_along_axis(data, indices, axis=0, index_fit='corner')
            got = to_numpy(out)
        except Exception as error:  # refusing this input is fine
            print('refused:', error)
        else:
            expected = np.array([2.0], 'float32')
            np.testing.assert_array_equal(got, expected)


# In a child process, so that a crash or a hang also ends with status 1.
for _ in range(3):
    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    child.join(300)
    child.kill()
    if child.exitcode != 0:
        sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
