# torch 2.13.0+cpu, torch.segment_reduce: rejects valid input
# When: boundaries=lengths, an empty operand.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch
SEGMENT_REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'min', 'max': 'max'}


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def segment_reduce(data, given, axis, reduce, boundaries):
    return torch.segment_reduce(data, SEGMENT_REDUCTIONS[reduce], axis=axis, **{boundaries: given})


prepare('cpu')
data = to_tensor(np.zeros((0, 1), 'float32'), 'cpu')
lengths = to_tensor(np.zeros((0, 1), 'int64'), 'cpu')
out = segment_reduce(data, lengths, axis=1, reduce='add', boundaries='lengths')
actual = to_numpy(out)
assert actual.shape == (0, 1), f'expected shape (0, 1), got {actual.shape}'
