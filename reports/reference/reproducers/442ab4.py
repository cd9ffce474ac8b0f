# torch 2.13.0+cpu, torch.gather: wrong value
# When: dtype=float32 or float64 or float16 or bfloat16, index_dtype=int32, axes after the indexed one, indices with stride 0.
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


def gather(data, indices, axis):
    return torch.gather(data, axis, indices)


def expanded(array, tensor, rearrange):
    base = array
    for axis in range(array.ndim):
        first = base[(slice(None),) * axis + (slice(1),)]
        if np.broadcast_to(first, base.shape).tobytes() == base.tobytes():
            base = first
    return rearrange(tensor(base.copy()), array.shape)


prepare('cpu')
data = to_tensor(np.array([[2.0, 3.0], [4.0, 5.0]], 'float32'), 'cpu')
indices = expanded(np.array([[0, 0], [1, 1]], 'int32'), lambda array: to_tensor(array, 'cpu'), broadcast)
try:
    out = gather(data, indices, axis=0)
    actual = to_numpy(out)
except Exception as error:  # refusing this input is fine
    print('refused:', error)
else:
    expected = np.array([[2.0, 3.0], [4.0, 5.0]], 'float32')
    np.testing.assert_array_equal(actual, expected)
