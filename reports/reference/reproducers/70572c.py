# torch 2.16.0+cu132, torch.Tensor.__getitem__:key: wrong shape with indices that span 2 or more axes of their own, a key of one item, a Python list in the key.
import numpy as np
import torch

data = torch.tensor([2.0], dtype=torch.float32)
out = data[[[0]]]
actual = out.detach().cpu().numpy()
expected = np.array([[2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
