# torch 2.13.0+cpu, torch.take_along_dim: accepts invalid input
# When: an out-of-bounds index.
# Exits 1 while the bug is there, and 0 once it is gone.
import sys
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


def take_along_dim(data, indices, axis):
    return torch.take_along_dim(data, indices, axis)


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
indices = to_tensor(np.array([2], 'int64'), 'cpu')
try:
    out = take_along_dim(data, indices, axis=0)
    actual = to_numpy(out)
except Exception as error:
    print('raised', type(error).__name__)
else:
    sys.exit(f'expected an error, got {actual}')
