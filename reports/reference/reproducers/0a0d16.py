# paddle 3.3.1, paddle.Tensor.put_along_axis_: wrong value
# When: index_dtype=int16 or int8 or uint8.
# Exits 1 while the fault is there, and 0 once it is gone.
import numpy as np
import paddle
REDUCTIONS = {'min': 'amin', 'max': 'amax'}


def prepare(device):
    if device != 'cpu':
        paddle.set_flags({'FLAGS_enable_api_kernel_fallback': False})
    paddle.set_device(device.replace('cuda', 'gpu'))


def to_tensor(array, device):
    return paddle.to_tensor(array)


def to_numpy(tensor):
    return (tensor.astype('float32') if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def put_along_axis_(data, indices, updates, axis, reduce, include_self, index_fit):
    data.put_along_axis_(indices, updates, axis, REDUCTIONS.get(reduce, reduce), include_self, index_fit == 'broadcast')
    return data


prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
indices = to_tensor(np.array([0], 'int16'), 'cpu')
updates = to_tensor(np.array([3.0], 'float32'), 'cpu')
try:
    out = put_along_axis_(data, indices, updates, axis=0, index_fit='corner', reduce='assign', include_self=True)
    got = to_numpy(out)
except Exception as error:  # refusing this input is fine
    print('refused:', error)
else:
    expected = np.array([3.0], 'float32')
    np.testing.assert_array_equal(got, expected)
