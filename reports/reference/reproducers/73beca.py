# paddle 3.3.1, paddle.scatter_nd_add: wrong shape
# When: an empty operand.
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


def scatter_nd_add(data, indices, updates):
    return paddle.scatter_nd_add(data, indices, updates)


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
indices = to_tensor(np.zeros((0, 1), 'int64'), 'cpu')
updates = to_tensor(np.zeros((0,), 'float32'), 'cpu')
out = scatter_nd_add(data, indices, updates)
got = to_numpy(out)
assert got.shape == (1,), f'expected shape (1,), got {got.shape}'
