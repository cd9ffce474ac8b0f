# torch 2.16.0+cu132, torch.nn.functional.embedding_bag: crash with reduce=add or max, sparse=True, boundaries=offsets, dtype=float32, boundaries that do not divide the items.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import torch
FLOAT8 = {torch.float8_e4m3fn: 'float8_e4m3fn', torch.float8_e5m2: 'float8_e5m2'}
SEGMENT_REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'min', 'max': 'max'}

def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 or tensor.dtype in FLOAT8 else tensor).numpy(force=True)

def embedding_bag(data, indices, *others, reduce, boundaries, padding_idx, sparse):
    offsets, weights = (None, *others, None)[:2] if boundaries == 'rows' else (*others, None)[:2]
    options = {'per_sample_weights': weights, 'include_last_offset': boundaries == 'offsets'}
    mode = SEGMENT_REDUCTIONS[reduce]
    return torch.nn.functional.embedding_bag(indices, data, offsets, mode=mode, sparse=sparse, padding_idx=padding_idx, **options)

signal.alarm(10)  # a framework's own handler of a crash may hang
data = torch.tensor([[2.0]], dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int64)
offsets = torch.tensor(np.array([0, -1000000000, 0], 'int64'), dtype=torch.int64)
try:
    out = embedding_bag(data, indices, offsets, reduce='add', boundaries='offsets', padding_idx=None, sparse=True)
    actual = to_numpy(out)
except Exception as error:
    print('refusing this input is fine:', error)
else:
    print('got', actual)
