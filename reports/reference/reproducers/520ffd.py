# mxnet 1.9.1, mxnet.nd.NDArray.__setitem__: rejects valid input
# When: access=fill, dtype=float64, a subnormal value.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)


def find_device(device):
    kind, _, number = device.replace('cuda', 'gpu').partition(':')
    if kind not in mx.cpu().devstr2type:
        raise ValueError("MXNet's devices are cpu and cuda")
    if kind == 'gpu' and int(number or 0) not in range(mx.context.num_gpus()):
        raise ValueError(f'MXNet sees {mx.context.num_gpus()} GPU(s)')
    return mx.context.Context(kind, int(number or 0))


def to_tensor(array, device):
    return mx.nd.array(array, None if device == 'cpu' else find_device(device), array.dtype)


def to_numpy(tensor):
    if tensor.stype != 'default':
        tensor = tensor.tostype('default')
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()


def write(data, key, updates, access):
    try:
        if access == 'iadd':
            data[key] += updates
        else:
            data[key] = updates.asnumpy().item() if access == 'fill' else updates
    finally:
        mx.nd.waitall()
    return data


data = to_tensor(np.array([2.0], 'float64'), 'cpu')
updates = to_tensor(np.array(5.562684646268003e-309, 'float64'), 'cpu')
out = write(data, np.s_[:], updates, access='fill')
actual = to_numpy(out)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
