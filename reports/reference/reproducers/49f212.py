# torch 2.13.0+cpu, torch.Tensor.scatter_reduce_: wrong gradient
# When: reduce=mul, dtype=complex64 or complex128.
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
data = to_tensor(np.array([complex('1+1j')], 'complex64'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
updates = to_tensor(np.array([complex('2+2j')], 'complex64'), 'cpu')
cotangent = to_tensor(np.array([complex('1+0j')], 'complex64'), 'cpu')
out, pullback = vjp(lambda data, updates: scatter_reduce_(copy(data), indices, updates, axis=0, reduce='mul', include_self=True), data, updates)
d_data, d_updates = pullback(cotangent)
actual = to_numpy(d_data)
expected = np.array([complex('2-2j')], 'complex64')
np.testing.assert_allclose(actual, expected, rtol=0, atol=5.058e-06)  # rounding
