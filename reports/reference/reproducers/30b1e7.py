# torch 2.13.0+cpu, torch.index_reduce:out: rejects valid input
# When: reduce=mul, dtype=float16 or bfloat16, data of rank 2 or more, an axis of length 1.
# Exits 1 while the fault is there, and 0 once it is gone.
import numpy as np
import torch
REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'amin', 'max': 'amax'}


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def index_reduce_out(data, indices, updates, axis, reduce, include_self):
    out = data.new_ones(data.shape)
    torch.index_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self, out=out)
    return out


data = to_tensor(np.array([[2.0]], 'float16'), 'cpu')
indices = to_tensor(np.array([0, 0], 'int64'), 'cpu')
updates = to_tensor(np.array([[3.0], [4.0]], 'float16'), 'cpu')
out = index_reduce_out(data, indices, updates, axis=0, reduce='mul', include_self=True)
got = to_numpy(out)
assert got.shape == (1, 1), f'expected shape (1, 1), got {got.shape}'
