# torch 2.13.0+cpu, torch.Tensor.__setitem__:key: rejects valid input
# When: access=fill, dtype=uint64, a value that a narrower dtype cannot hold.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def write(data, key, updates, access):
    if access == 'iadd':
        data[key] += updates
    else:
        data[key] = updates.item() if access == 'fill' else updates
    return data


prepare('cpu')
data = to_tensor(np.array([2], 'uint64'), 'cpu')
updates = to_tensor(np.array(16676384034961244235, 'uint64'), 'cpu')
out = write(data, np.s_[()], updates, access='fill')
actual = to_numpy(out)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
