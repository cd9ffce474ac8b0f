# torch 2.13.0+cpu, torch.Tensor.scatter_reduce_: wrong gradient
# When: reduce=max, include_self=True, axes before the indexed one, updates larger than the indices.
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


def copy(tensor):
    return tensor.clone()


def vjp(function, *operands):
    primals = [operand.detach().requires_grad_() for operand in operands]
    out = function(*primals)
    return (out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def scatter_reduce_(data, indices, updates, axis, reduce, include_self):
    data.scatter_reduce_(axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)
    return data


prepare('cpu')
data = to_tensor(np.array([[3.0]], 'float32'), 'cpu')
indices = to_tensor(np.array([[0]], 'int64'), 'cpu')
updates = to_tensor(np.array([[2.0], [3.0]], 'float32'), 'cpu')
cotangent = to_tensor(np.array([[1.0]], 'float32'), 'cpu')
try:
    out, pullback = vjp(lambda data, updates: scatter_reduce_(copy(data), indices, updates, axis=1, reduce='max', include_self=True), data, updates)
    d_data, d_updates = pullback(cotangent)
    actual = to_numpy(d_updates)
except Exception as error:  # refusing this input is fine
    print('refused:', error)
else:
    expected = np.array([[0.0], [0.0]], 'float32')
    np.testing.assert_array_equal(actual, expected)
