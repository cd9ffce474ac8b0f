# paddle 3.3.1, paddle.index_put: rejects valid input
# When: a single index or tuple with no axis of its own.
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


def components(indices):
    return tuple(paddle.unbind(indices, -1))


def index_put(data, indices, updates, reduce):
    return paddle.index_put(data, components(indices), updates, accumulate=reduce == 'add')


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
updates = to_tensor(np.array(3.0, 'float32'), 'cpu')
out = index_put(data, indices, updates, reduce='assign')
actual = to_numpy(out)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
