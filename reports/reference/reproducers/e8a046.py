# torch 2.13.0+cpu, torch.scatter_add: wrong value
# When: dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes after the indexed one, indices smaller than the data off the axis, an operand or an axis of 9 or more elements, indices with stride 0.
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


def broadcast(tensor, shape):
    return tensor.expand(shape)


def scatter_add(data, indices, updates, axis):
    return torch.scatter_add(data, axis, indices, updates)


def expanded(array, tensor, rearrange):
    base = array
    for axis in range(array.ndim):
        first = base[(slice(None),) * axis + (slice(1),)]
        if np.broadcast_to(first, base.shape).tobytes() == base.tobytes():
            base = first
    return rearrange(tensor(base.copy()), array.shape)


prepare('cpu')
data = to_tensor(np.array([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]], 'float32'), 'cpu')
indices = expanded(np.array([[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]], 'int64'), lambda array: to_tensor(array, 'cpu'), broadcast)
updates = to_tensor(np.array([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]], 'float32'), 'cpu')
out = scatter_add(data, indices, updates, axis=0)
actual = to_numpy(out)
expected = np.array([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 1.0]], 'float32')
np.testing.assert_array_equal(actual, expected)
