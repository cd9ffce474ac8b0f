# torch 2.13.0+cpu, torch.nn.functional.embedding_bag: rejects valid input
# When: boundaries=rows, an empty operand, an empty segment or bag at the end.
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


def embedding_bag(data, indices, *others, reduce, boundaries, padding_idx, sparse):
    offsets, weights = (None, *others, None)[:2] if boundaries == 'rows' else (*others, None)[:2]
    options = {'per_sample_weights': weights, 'include_last_offset': boundaries == 'offsets'}
    mode = SEGMENT_REDUCTIONS[reduce]
    return torch.nn.functional.embedding_bag(indices, data, offsets, mode=mode, sparse=sparse, padding_idx=padding_idx, **options)


prepare('cpu')
data = to_tensor(np.array([[2.0]], 'float32'), 'cpu')
indices = to_tensor(np.zeros((1, 0), 'int64'), 'cpu')
out = embedding_bag(data, indices, reduce='add', boundaries='rows', padding_idx=None, sparse=False)
actual = to_numpy(out)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
