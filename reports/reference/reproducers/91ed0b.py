# paddle 3.3.1, paddle.index_put: gradient raises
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


def vjp(function, *primals):
    paddle.set_grad_enabled(True)
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return (out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def components(indices):
    if not paddle.in_dynamic_mode():
        return tuple(paddle.unbind(indices, -1))
    return tuple((paddle.to_tensor(indices.numpy()[..., at], place=indices.place) for at in range(indices.shape[-1])))


def index_put(data, indices, updates, reduce):
    return paddle.index_put(data, components(indices), updates, accumulate=reduce == 'add')


prepare('cpu')
data = to_tensor(np.zeros((0,), 'float32'), 'cpu')
indices = to_tensor(np.zeros((0, 1), 'int64'), 'cpu')
updates = to_tensor(np.zeros((0,), 'float32'), 'cpu')
cotangent = to_tensor(np.zeros((0,), 'float32'), 'cpu')
out, pullback = vjp(lambda updates: index_put(data, indices, updates, reduce='assign'), updates)
d_updates, = pullback(cotangent)
got = to_numpy(d_updates)
