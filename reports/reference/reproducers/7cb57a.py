# torch 2.13.0+cpu, torch.scatter_reduce: wrong value
# When: reduce=mean, dtype=complex64 or complex128, an infinity.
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


def scatter_reduce(data, indices, updates, axis, reduce, include_self):
    return torch.scatter_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


prepare('cpu')
data = to_tensor(np.array([complex('1+1j'), complex('-inf-107.25j')], 'complex64'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
updates = to_tensor(np.array([complex('2+2j')], 'complex64'), 'cpu')
out = scatter_reduce(data, indices, updates, axis=0, reduce='mean', include_self=True)
actual = to_numpy(out)
actual = actual.ravel()[[1]]
expected = np.array([complex('-inf-107.25j')], 'complex64')
np.testing.assert_array_equal(actual, expected)
