# torch 2.13.0+cpu, torch.Tensor.index_reduce_: wrong gradient
# When: reduce=mean, dtype=float16 or bfloat16, 128 or more indices for one place, an operand or an axis of 2048 or more elements.
# Exits 1 while the fault is there, and 0 once it is gone.
import numpy as np
import torch
REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'amin', 'max': 'amax'}


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def copy(tensor):
    return tensor.clone()


def vjp(function, *operands):
    primals = [operand.detach().requires_grad_() for operand in operands]
    out = function(*primals)
    return (out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def index_reduce_(data, indices, updates, axis, reduce, include_self):
    data.index_reduce_(axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)
    return data


data = to_tensor(np.array([2.0], 'float16'), 'cpu')
indices = to_tensor(np.resize(np.array([0], 'int64'), (2052,)), 'cpu')
updates = to_tensor(np.resize(np.array([1.0], 'float16'), (2052,)), 'cpu')
cotangent = to_tensor(np.array([1.0], 'float16'), 'cpu')
out, pullback = vjp(lambda data, updates: index_reduce_(copy(data), indices, updates, axis=0, reduce='mean', include_self=True), data, updates)
d_data, d_updates = pullback(cotangent)
got = to_numpy(d_data)
expected = np.array([0.000487], 'float16')
np.testing.assert_allclose(got, expected, rtol=0, atol=1.014e-06)  # rounding
