# paddle 3.3.1, paddle.Tensor.__setitem__: gradient raises
# When: access=write, data of rank 2 or more, updates that broadcast.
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


def copy(tensor):
    return tensor.clone()


def vjp(function, *primals):
    paddle.set_grad_enabled(True)
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return (out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def write(data, key, updates, access):
    if access == 'iadd':
        data[key] += updates
    else:
        data[key] = updates.item() if access == 'fill' else updates
    return data


prepare('cpu')
data = to_tensor(np.array([[2.0, 3.0]], 'float32'), 'cpu')
updates = to_tensor(np.array([[4.0]], 'float32'), 'cpu')
cotangent = to_tensor(np.array([[1.0, 1.0]], 'float32'), 'cpu')
out, pullback = vjp(lambda data, updates: write(copy(data), np.s_[:], updates, access='write'), data, updates)
d_data, d_updates = pullback(cotangent)
actual = to_numpy(d_data)
