# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape
# When: two or more arrays or masks, a mask of rank 2 or more.
# Exits 1 while the bug is there, and 0 once it is gone.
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


def read(data, key):
    return data[key]


prepare('cpu')
data = to_tensor(np.array([[[2.0]]], 'float32'), 'cpu')
mask = to_tensor(np.array([False], 'bool'), 'cpu')
mask2 = to_tensor(np.array([[False]], 'bool'), 'cpu')
out = read(data, np.s_[mask, mask2])
actual = to_numpy(out)
assert actual.shape == (0,), f'expected shape (0,), got {actual.shape}'
