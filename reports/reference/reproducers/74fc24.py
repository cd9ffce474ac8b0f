# torch 2.16.0+cu132, torch.index_reduce: wrong gradient with reduce=mean, include_self=True, dtype=float16 or bfloat16, all indices equal, an index at the start of the axis, an operand or an axis of 2048 or more elements.
import numpy as np
import torch

data = torch.tensor([2.0], dtype=torch.float16)
indices = torch.tensor(np.resize(np.array([0], 'int64'), (2052,)), dtype=torch.int64)
updates = torch.tensor(np.resize(np.array([1.0], 'float16'), (2052,)), dtype=torch.float16)
data.requires_grad_()
updates.requires_grad_()
out = torch.index_reduce(data, 0, indices, updates, 'mean', include_self=True)
out.backward(torch.tensor([1.0], dtype=torch.float16))
actual = data.grad.detach().cpu().numpy()
expected = np.array([0.000487], 'float16')
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=1.014e-06)
