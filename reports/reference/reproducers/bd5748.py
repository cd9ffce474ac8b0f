# torch 2.16.0+cu132, torch.nn.functional.embedding_bag: rejects valid input with boundaries=rows, an empty operand, an empty segment or bag at the end.
import numpy as np
import torch

data = torch.tensor([[2.0]], dtype=torch.float32)
indices = torch.tensor(np.zeros((1, 0), 'int64'), dtype=torch.int64)
offsets, weights = (None, *(), None)[:2]
out = torch.nn.functional.embedding_bag(indices, data, offsets, mode='sum', sparse=False, padding_idx=None, per_sample_weights=weights, include_last_offset=False)
actual = out.detach().cpu().numpy()
expected = np.array([[0.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
