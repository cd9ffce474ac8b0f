# torch 2.13.0+cpu, torch.Tensor.scatter_: wrong gradient with index_dtype=int32, axes after the indexed one, indices with stride 0, a non-uniform cotangent.
import numpy as np
import torch

data = torch.tensor([[2.0, 3.0], [4.0, 5.0]], dtype=torch.float32)
indices = torch.tensor([[0], [1]], dtype=torch.int32).expand((2, 2))
updates = torch.tensor([[6.0, 7.0], [8.0, 9.0]], dtype=torch.float32)
try:
    data.requires_grad_()
    updates.requires_grad_()
    out = data.clone()
    out.scatter_(0, indices, updates)
    out.backward(torch.tensor([[1.0, 1.0], [1.0, 5.0]], dtype=torch.float32))
    actual = updates.grad.detach().cpu().numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    expected = np.array([[1.0, 1.0], [1.0, 5.0]], 'float32')
    print('expected', expected, 'got', actual)
    np.testing.assert_array_equal(actual, expected)
