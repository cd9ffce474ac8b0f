# torch 2.13.0+cpu, torch.Tensor.__getitem__:key: rejects valid input
# When: index_dtype=int64, ... in the key, a Python list in the key, a mask of rank 2 or more.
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
data = to_tensor(np.array([[2.0, 3.0]], 'float32'), 'cpu')
out = read(data, np.s_[..., [[False, True]]])
actual = to_numpy(out)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
