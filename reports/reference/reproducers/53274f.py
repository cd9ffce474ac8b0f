# torch 2.16.0+cu132, torch.nn.functional.embedding_bag: wrong value with reduce=max, sparse=False, a segment or bag of two or more items, a NaN.
import numpy as np
import torch
SEGMENT_REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'min', 'max': 'max'}

def embedding_bag(data, indices, *others, reduce, boundaries, padding_idx, sparse):
    offsets, weights = (None, *others, None)[:2] if boundaries == 'rows' else (*others, None)[:2]
    options = {'per_sample_weights': weights, 'include_last_offset': boundaries == 'offsets'}
    mode = SEGMENT_REDUCTIONS[reduce]
    return torch.nn.functional.embedding_bag(indices, data, offsets, mode=mode, sparse=sparse, padding_idx=padding_idx, **options)

data = torch.tensor(np.array([[np.nan], [2.0]], 'float32'), dtype=torch.float32)
indices = torch.tensor([1, 0], dtype=torch.int64)
offsets = torch.tensor([0, 2], dtype=torch.int64)
out = embedding_bag(data, indices, offsets, reduce='max', boundaries='offsets', padding_idx=None, sparse=False)
actual = out.detach().cpu().numpy()
expected = np.array([[np.nan]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
