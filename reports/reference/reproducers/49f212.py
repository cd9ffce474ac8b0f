# torch 2.16.0+cu132, torch.Tensor.scatter_reduce_: wrong gradient with reduce=mul, dtype=complex64 or complex128.
import numpy as np
import torch

data = torch.tensor(np.array([complex('1+1j')], 'complex64'), dtype=torch.complex64)
indices = torch.tensor([0], dtype=torch.int64)
updates = torch.tensor(np.array([complex('2+2j')], 'complex64'), dtype=torch.complex64)
data.requires_grad_()
updates.requires_grad_()
out = data.clone()
out.scatter_reduce_(0, indices, updates, 'prod', include_self=True)
out.backward(torch.tensor(np.array([complex('1+0j')], 'complex64'), dtype=torch.complex64))
actual = data.grad.detach().cpu().numpy()
expected = np.array([complex('2-2j')], 'complex64')
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=5.058e-06)
