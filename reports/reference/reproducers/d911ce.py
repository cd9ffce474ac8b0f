# torch 2.16.0+cu132, torch.index_fill: gradient raises with a negative index.
import torch

data = torch.tensor([2.0], dtype=torch.float32)
indices = torch.tensor([-1], dtype=torch.int64)
updates = torch.tensor(3.0, dtype=torch.float32)
try:
    data.requires_grad_()
    updates.requires_grad_()
    out = torch.index_fill(data, 0, indices, updates)
except Exception as error:
    print('refusing this input is fine:', error)
else:
    out.backward(torch.tensor([1.0], dtype=torch.float32))
    actual = data.grad.detach().cpu().numpy()
    print('got', actual)
