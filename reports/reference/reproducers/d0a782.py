# torch 2.16.0+cu132, torch.scatter_reduce: wrong gradient with reduce=max or min, a tie with an excluded element.
import numpy as np
import torch

data = torch.tensor([0.0], dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int64)
updates = torch.tensor([0.0], dtype=torch.float32)
data.requires_grad_()
updates.requires_grad_()
out = torch.scatter_reduce(data, 0, indices, updates, 'amax', include_self=False)
out.backward(torch.tensor([1.0], dtype=torch.float32))
actual = updates.grad.detach().cpu().numpy()
expected = np.array([1.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
