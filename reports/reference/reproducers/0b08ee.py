# torch 2.16.0+cu132, torch.segment_reduce: wrong gradient with reduce=max or min, a tie.
import numpy as np
import torch

data = torch.tensor([2.0, 4.0, 3.0, 3.0], dtype=torch.float32)
offsets = torch.tensor([0, 2, 4], dtype=torch.int64)
data.requires_grad_()
out = torch.segment_reduce(data, 'max', axis=0, offsets=offsets)
out.backward(torch.tensor([-1.0, -1.0], dtype=torch.float32))
actual = data.grad.detach().cpu().numpy()
actual = data.grad.detach().cpu().numpy().ravel()[[2, 3]].sum()
expected = -1.0
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=3.3e-06, err_msg='tied elements may split their gradient in any way, but it must add up')
