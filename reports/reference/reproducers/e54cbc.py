# torch 2.16.0+cu132, torch.nn.functional.embedding: gradient raises with sparse=True, a single index or tuple with no axis of its own, a padding_idx.
import torch
FLOAT8 = {torch.float8_e4m3fn: 'float8_e4m3fn', torch.float8_e5m2: 'float8_e5m2'}

def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 or tensor.dtype in FLOAT8 else tensor).numpy(force=True)

data = torch.tensor([[2.0], [3.0]], dtype=torch.float32)
indices = torch.tensor(1, dtype=torch.int64)
data.requires_grad_()
out = torch.nn.functional.embedding(indices, data, 0, sparse=True)
out.backward(torch.tensor([1.0], dtype=torch.float32))
actual = to_numpy(data.grad)
print('got', actual)
