# paddle 3.3.1, paddle.index_add_: gradient raises
# When: empty data, a gradient for the updates alone.
# Exits 1 while the fault is there, and 0 once it is gone.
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


def copy(tensor):
    return tensor.clone()


def vjp(function, *primals):
    paddle.set_grad_enabled(True)
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return (out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def index_add_(data, indices, updates, axis):
    paddle.index_add_(data, indices, axis, updates)
    return data


prepare('cpu')
data = to_tensor(np.zeros((0,), 'float32'), 'cpu')
indices = to_tensor(np.zeros((0,), 'int64'), 'cpu')
updates = to_tensor(np.zeros((0,), 'float32'), 'cpu')
cotangent = to_tensor(np.zeros((0,), 'float32'), 'cpu')
out, pullback = vjp(lambda updates: index_add_(copy(data), indices, updates, axis=0), updates)
d_updates, = pullback(cotangent)
got = to_numpy(d_updates)
