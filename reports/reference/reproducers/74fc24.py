# torch 2.13.0+cpu, torch.index_reduce: wrong gradient
# When: reduce=mean, dtype=bfloat16, 128 or more indices for one place, an operand or an axis of 256 or more elements.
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


def to_bfloat16(tensor):
    return tensor.bfloat16()


def vjp(function, *operands):
    primals = [operand.detach().requires_grad_() for operand in operands]
    out = function(*primals)
    return (out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def index_reduce(data, indices, updates, axis, reduce, include_self):
    return torch.index_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


prepare('cpu')
data = to_bfloat16(to_tensor(np.array([2.0], 'float32'), 'cpu'))
indices = to_tensor(np.resize(np.array([0], 'int64'), (260,)), 'cpu')
updates = to_bfloat16(to_tensor(np.resize(np.array([1.0], 'float32'), (260,)), 'cpu'))
cotangent = to_bfloat16(to_tensor(np.array([1.0], 'float32'), 'cpu'))
out, pullback = vjp(lambda data, updates: index_reduce(data, indices, updates, axis=0, reduce='mean', include_self=True), data, updates)
d_data, d_updates = pullback(cotangent)
actual = to_numpy(d_data)
expected = np.array([0.003829956], 'float32')
np.testing.assert_allclose(actual, expected, rtol=0, atol=6.156e-05)  # rounding
