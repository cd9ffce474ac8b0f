# torch 2.13.0+cpu, torch.segment_reduce: wrong gradient
# When: reduce=max or min, a tie.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import torch
SEGMENT_REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'min', 'max': 'max'}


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


def segment_reduce(data, given, axis, reduce, boundaries):
    return torch.segment_reduce(data, SEGMENT_REDUCTIONS[reduce], axis=axis, **{boundaries: given})


prepare('cpu')
data = to_tensor(np.array([2.0, 2.0], 'float32'), 'cpu')
offsets = to_tensor(np.array([0, 2], 'int64'), 'cpu')
cotangent = to_tensor(np.array([-1.0], 'float32'), 'cpu')
out, pullback = vjp(lambda data: segment_reduce(data, offsets, axis=0, reduce='max', boundaries='offsets'), data)
d_data, = pullback(cotangent)
actual = to_numpy(d_data)
# Tied elements may split their gradient in any way, but it must add up.
np.testing.assert_allclose(to_numpy(d_data).ravel()[[0, 1]].sum(), -1.0, rtol=0, atol=3.3e-06)
