# torch 2.16.0+cu132, torch.Tensor.__getitem__:key: wrong shape with arrays that only an integer or an empty ... moves to the front.
import numpy as np
import torch

data = torch.tensor([[[2.0, 3.0]]], dtype=torch.float32)
i = torch.tensor([1, 0], dtype=torch.int64)
out = data[0, :, i]
actual = out.detach().cpu().numpy()
expected = np.array([[3.0], [2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
