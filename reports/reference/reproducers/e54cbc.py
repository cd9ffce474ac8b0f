# torch 2.13.0+cpu, torch.nn.functional.embedding: gradient raises
# When: sparse=True, a single index or tuple with no axis of its own, a padding_idx.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def vjp(function, *operands):
    primals = [operand.detach().requires_grad_() for operand in operands]
    out = function(*primals)
    return (out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def embedding(data, indices, padding_idx, sparse):
    return torch.nn.functional.embedding(indices, data, padding_idx, sparse=sparse)


prepare('cpu')
data = to_tensor(np.array([[2.0], [3.0]], 'float32'), 'cpu')
indices = to_tensor(np.array(1, 'int64'), 'cpu')
cotangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
out, pullback = vjp(lambda data: embedding(data, indices, padding_idx=0, sparse=True), data)
d_data, = pullback(cotangent)
actual = to_numpy(d_data)
