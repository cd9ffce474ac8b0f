# torch 2.13.0+cpu, torch.Tensor.__setitem__:key: rejects valid input with access=fill, dtype=uint64, a value that a narrower dtype cannot hold.
import numpy as np
import torch

data = torch.tensor([2], dtype=torch.uint64)
updates = torch.tensor(np.array(17102051665175383057, 'uint64'), dtype=torch.uint64)
data[:] = updates.item()
actual = data.detach().cpu().numpy()
expected = np.array([17102051665175383057], 'uint64')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
