# torch 2.16.0+cu132, torch.scatter_reduce: wrong value with dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes after the indexed one, indices smaller than the data off the axis, an operand or an axis of 9 or more elements, indices with stride 0.
import numpy as np
import torch

data = torch.tensor([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]], dtype=torch.float32)
indices = torch.tensor([[1]], dtype=torch.int64).expand((1, 17))
updates = torch.tensor([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]], dtype=torch.float32)
out = torch.scatter_reduce(data, 0, indices, updates, 'sum', include_self=True)
actual = out.detach().cpu().numpy()
expected = np.array([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 1.0]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
