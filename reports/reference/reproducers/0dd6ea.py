# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape
# When: axes before the indexed one, data as a view.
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


def swap_ends(tensor):
    return tensor.transpose([tensor.ndim - 1, *range(1, tensor.ndim - 1), 0] if tensor.ndim > 1 else [0])


def read(data, key):
    return data[key]


def transposed(array, tensor, rearrange):
    return rearrange(tensor(array.swapaxes(0, -1).copy()))


prepare('cpu')
data = transposed(np.array([[2.0, 3.0]], 'float32'), lambda array: to_tensor(array, 'cpu'), swap_ends)
i = to_tensor(np.array([0], 'int64'), 'cpu')
out = read(data, np.s_[:, i])
actual = to_numpy(out)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
