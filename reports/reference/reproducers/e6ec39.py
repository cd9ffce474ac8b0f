# torch 2.13.0+cpu, torch.segment_reduce: wrong value
# When: data transposed.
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


def swap_ends(tensor):
    return tensor.transpose(0, -1)


def segment_reduce(data, given, axis, reduce, boundaries):
    return torch.segment_reduce(data, SEGMENT_REDUCTIONS[reduce], axis=axis, **{boundaries: given})


def transposed(array, tensor, rearrange):
    return rearrange(tensor(array.swapaxes(0, -1).copy()))


prepare('cpu')
data = transposed(np.array([[2.0], [3.0]], 'float32'), lambda array: to_tensor(array, 'cpu'), swap_ends)
offsets = to_tensor(np.array([[0, 1], [0, 1]], 'int64'), 'cpu')
out = segment_reduce(data, offsets, axis=1, reduce='add', boundaries='offsets')
actual = to_numpy(out)
expected = np.array([[2.0], [3.0]], 'float32')
np.testing.assert_array_equal(actual, expected)
