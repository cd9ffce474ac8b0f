# torch 2.16.0+cu132, torch.scatter_reduce: wrong forward-mode derivative with reduce=mul.
import numpy as np
import torch
from torch.autograd import forward_ad

def jvp(function, primals, tangents):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(*map(forward_ad.make_dual, primals, tangents)))

data = torch.tensor([2.0], dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int64)
updates = torch.tensor([3.0], dtype=torch.float32)
data_tangent = torch.tensor([1.0], dtype=torch.float32)
updates_tangent = torch.tensor([5.0], dtype=torch.float32)
try:
    out, tangent = jvp(lambda data, updates: torch.scatter_reduce(data, 0, indices, updates, 'prod', include_self=True), [data, updates], [data_tangent, updates_tangent])
    actual = 0 * out.detach().cpu().numpy() if tangent is None else tangent.detach().cpu().numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    expected = np.array([13.0], 'float32')
    print('expected', expected, 'got', actual)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=7.749e-06)
