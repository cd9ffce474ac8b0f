# torch 2.16.0+cu132, torch.index_reduce: gradient raises with include_self=False, index_dtype=int32.
import torch

data = torch.tensor([2.0], dtype=torch.float32)
indices = torch.tensor([0], dtype=torch.int32)
updates = torch.tensor([3.0], dtype=torch.float32)
data.requires_grad_()
updates.requires_grad_()
out = torch.index_reduce(data, 0, indices, updates, 'prod', include_self=False)
out.backward(torch.tensor([1.0], dtype=torch.float32))
actual = data.grad.detach().cpu().numpy()
print('got', actual)
