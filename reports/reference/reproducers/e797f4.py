# torch 2.16.0+cu132, torch.Tensor.index_reduce_: rejects valid input with reduce=mul, dtype=float16 or bfloat16, data of rank 2 or more.
import numpy as np
import torch

data = torch.tensor([[2.0], [3.0]], dtype=torch.float16)
indices = torch.tensor([0, 1], dtype=torch.int64)
updates = torch.tensor([[4.0], [5.0]], dtype=torch.float16)
data.index_reduce_(0, indices, updates, 'prod', include_self=True)
actual = data.detach().cpu().numpy()
expected = np.array([[8.0], [15.0]], 'float16')
print('expected', expected, 'got', actual)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
