# torch 2.13.0+cpu, torch.scatter_reduce: wrong forward-mode derivative
# When: reduce=mul.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch
from torch.autograd import forward_ad
REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'amin', 'max': 'amax'}


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def jvp(function, primals, tangents):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(*map(forward_ad.make_dual, primals, tangents)))


def scatter_reduce(data, indices, updates, axis, reduce, include_self):
    return torch.scatter_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
updates = to_tensor(np.array([3.0], 'float32'), 'cpu')
data_tangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
updates_tangent = to_tensor(np.array([5.0], 'float32'), 'cpu')
try:
    out, tangent = jvp(lambda data, updates: scatter_reduce(data, indices, updates, axis=0, reduce='mul', include_self=True), [data, updates], [data_tangent, updates_tangent])
    actual = 0 * to_numpy(out) if tangent is None else to_numpy(tangent)
except Exception as error:  # refusing this input is fine
    print('refused:', error)
else:
    expected = np.array([13.0], 'float32')
    np.testing.assert_allclose(actual, expected, rtol=0, atol=7.749e-06)  # rounding
