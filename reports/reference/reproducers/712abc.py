# torch 2.16.0+cu132, torch.scatter_reduce: wrong gradient with reduce=mul, updates larger than the indices.
import numpy as np
import torch

data = torch.tensor([2.0], dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int64)
updates = torch.tensor([3.0, 4.0], dtype=torch.float32)
try:
    data.requires_grad_()
    updates.requires_grad_()
    out = torch.scatter_reduce(data, 0, indices, updates, 'prod', include_self=True)
    out.backward(torch.tensor([1.0], dtype=torch.float32))
    actual = updates.grad.detach().cpu().numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    actual = actual.ravel()[[1]]
    expected = np.array([0.0], 'float32')
    print('expected', expected, 'got', actual)
    np.testing.assert_array_equal(actual, expected)
