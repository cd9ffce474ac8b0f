# torch 2.13.0+cpu, torch.Tensor.index_reduce_: rejects valid input
# When: reduce=mul, dtype=float16 or bfloat16, data of rank 2 or more.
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


def index_reduce_(data, indices, updates, axis, reduce, include_self):
    data.index_reduce_(axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)
    return data


prepare('cpu')
data = to_tensor(np.array([[2.0], [3.0]], 'float16'), 'cpu')
indices = to_tensor(np.array([0, 1], 'int64'), 'cpu')
updates = to_tensor(np.array([[4.0], [5.0]], 'float16'), 'cpu')
out = index_reduce_(data, indices, updates, axis=0, reduce='mul', include_self=True)
actual = to_numpy(out)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
