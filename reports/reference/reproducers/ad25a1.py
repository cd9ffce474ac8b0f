# torch 2.16.0+cu132, torch.Tensor.__getitem__:key: rejects valid input with index_dtype=int64, ... in the key, a Python list in the key, a mask of rank 2 or more.
import numpy as np
import torch

data = torch.tensor([[2.0]], dtype=torch.float32)
out = data[..., [[True]]]
actual = out.detach().cpu().numpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
