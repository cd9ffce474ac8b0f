# torch 2.16.0+cu132, torch.take_along_dim: accepts invalid input with an out-of-bounds index.
import torch

data = torch.tensor([2.0], dtype=torch.float32)
indices = torch.tensor([2], dtype=torch.int64)
try:
    out = torch.take_along_dim(data, indices, 0)
    actual = out.detach().cpu().numpy()
except Exception as error:
    print('raised as expected:', error)
else:
    raise AssertionError(f'expected an error, got {actual}')
