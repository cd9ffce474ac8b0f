# torch 2.16.0+cu132, torch.scatter_reduce: wrong second-order derivative with reduce=mul, include_self=False, a NaN.
import numpy as np
import torch

def second_order(function, primals, cotangent, tangents):
    out = function(*[primal.requires_grad_() for primal in primals])
    gradients = torch.autograd.grad(out, primals, cotangent.requires_grad_(), create_graph=True)
    return torch.autograd.grad(gradients, cotangent, tangents)[0]

data = torch.tensor(np.array([np.nan], 'float32'), dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int64)
updates = torch.tensor([2.0], dtype=torch.float32)
data_tangent = torch.tensor([1.0], dtype=torch.float32)
updates_tangent = torch.tensor([5.0], dtype=torch.float32)
try:
    actual = second_order(lambda data, updates: torch.scatter_reduce(data, 0, indices, updates, 'prod', include_self=False), [data, updates], torch.tensor([1.0], dtype=torch.float32), [data_tangent, updates_tangent]).detach().cpu().numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    expected = np.array([5.0], 'float32')
    print('expected', expected, 'got', actual)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1.788e-06)
