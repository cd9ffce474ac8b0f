# paddle 3.3.1, paddle.Tensor.__setitem__: wrong value
# When: access=fill, axes before the indexed one, a mask in the key.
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


def write(data, key, updates, access):
    if access == 'iadd':
        data[key] += updates
    else:
        data[key] = updates.item() if access == 'fill' else updates
    return data


prepare('cpu')
data = to_tensor(np.array([[3.0, 2.0, 6.0], [7.0, 8.0, 9.0], [10.0, 4.0, 5.0]], 'float32'), 'cpu')
mask = to_tensor(np.array([False, True, False], 'bool'), 'cpu')
updates = to_tensor(np.array(11.0, 'float32'), 'cpu')
out = write(data, np.s_[:, mask], updates, access='fill')
actual = to_numpy(out)
expected = np.array([[3.0, 11.0, 6.0], [7.0, 11.0, 9.0], [10.0, 11.0, 5.0]], 'float32')
np.testing.assert_array_equal(actual, expected)
