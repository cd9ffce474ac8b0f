# torch 2.16.0+cu132, torch.scatter_reduce: wrong value with reduce=mean, dtype=complex64 or complex128, an infinity.
import numpy as np
import torch

data = torch.tensor(np.array([complex('-inf+237.25j'), complex('1+1j')], 'complex64'), dtype=torch.complex64)
indices = torch.tensor([1], dtype=torch.int64)
updates = torch.tensor(np.array([complex('2+2j')], 'complex64'), dtype=torch.complex64)
out = torch.scatter_reduce(data, 0, indices, updates, 'mean', include_self=True)
actual = out.detach().cpu().numpy()
actual = actual.ravel()[[0]]
expected = np.array([complex('-inf+237.25j')], 'complex64')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
