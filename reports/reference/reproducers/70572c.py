# torch 2.13.0+cpu, torch.Tensor.__getitem__:key: wrong shape
# When: indices that span 2 or more axes of their own, a key of one item, a Python list in the key.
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


def read(data, key):
    return data[key]


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
out = read(data, np.s_[[[0]]])
actual = to_numpy(out)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
