# paddle 3.3.1, paddle.program: gradient raises
# When: a write to an operand, the step assign.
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


prepare('cpu')
def program(x, v):
    x[...] = v
    return x

x = to_tensor(np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], 'float32'), 'cpu')
v = to_tensor(np.array([[7.0, 8.0, 9.0]], 'float32'), 'cpu')
cotangent = to_tensor(np.array([[1.0, 1.0, 1.0], [1.0, 1.0, 1.0]], 'float32'), 'cpu')
out, pullback = vjp(lambda x, v: program(copy(x), v), x, v)
d_x, d_v = pullback(cotangent)
actual = to_numpy(d_x)
