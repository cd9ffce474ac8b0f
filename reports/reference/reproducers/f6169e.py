# torch 2.13.0+cpu, torch.index_reduce: wrong second-order derivative
# When: reduce=mul, include_self=False, a NaN.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch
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


def second_order(function, primals, cotangent, tangents):
    out = function(*[primal.requires_grad_() for primal in primals])
    gradients = torch.autograd.grad(out, primals, cotangent.requires_grad_(), create_graph=True)
    return torch.autograd.grad(gradients, cotangent, tangents)[0]


def index_reduce(data, indices, updates, axis, reduce, include_self):
    return torch.index_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


prepare('cpu')
data = to_tensor(np.array([np.nan], 'float32'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
updates = to_tensor(np.array([2.0], 'float32'), 'cpu')
cotangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
data_tangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
updates_tangent = to_tensor(np.array([5.0], 'float32'), 'cpu')
try:
    actual = to_numpy(second_order(lambda data, updates: index_reduce(data, indices, updates, axis=0, reduce='mul', include_self=False), [data, updates], cotangent, [data_tangent, updates_tangent]))
except Exception as error:  # refusing this input is fine
    print('refused:', error)
else:
    expected = np.array([5.0], 'float32')
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1.788e-06)  # rounding
