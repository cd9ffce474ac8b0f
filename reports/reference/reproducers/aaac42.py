# torch 2.16.0+cu132, torch.segment_reduce: rejects valid input with boundaries=lengths, an empty operand.
import numpy as np
import torch

data = torch.tensor(np.zeros((0, 1), 'float32'), dtype=torch.float32)
lengths = torch.tensor(np.zeros((0, 1), 'int64'), dtype=torch.int64)
out = torch.segment_reduce(data, 'sum', axis=1, lengths=lengths)
actual = out.detach().cpu().numpy()
expected = np.zeros((0, 1), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (0, 1), f'expected shape (0, 1), got {actual.shape}'
