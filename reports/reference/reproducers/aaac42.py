# torch 2.13.0+cpu, torch.segment_reduce: rejects valid input with boundaries=lengths, an empty operand.
import numpy as np
import torch

data = torch.tensor(np.zeros((0,), 'float32'), dtype=torch.float32)
lengths = torch.tensor(np.zeros((0,), 'int64'), dtype=torch.int64)
out = torch.segment_reduce(data, 'sum', axis=0, lengths=lengths)
actual = out.detach().cpu().numpy()
expected = np.zeros((0,), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (0,), f'expected shape (0,), got {actual.shape}'
