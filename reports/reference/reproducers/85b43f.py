# mxnet 1.9.1, mxnet.nd.gather_nd: rejects valid input with empty data.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def find_device(device):
    kind, _, number = device.replace('cuda', 'gpu').partition(':')
    if kind not in mx.cpu().devstr2type:
        raise ValueError("MXNet's devices are cpu and cuda")
    if kind == 'gpu' and int(number or 0) not in range(mx.context.num_gpus()):
        raise ValueError(f'MXNet sees {mx.context.num_gpus()} GPU(s)')
    return mx.context.Context(kind, int(number or 0))

def to_tensor(array, device):
    return mx.nd.array(array, None if device == 'cpu' else find_device(device), array.dtype)

def to_numpy(tensor):
    if tensor.stype != 'default':
        tensor = tensor.tostype('default')
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()

def gather_nd(data, indices):
    return mx.nd.gather_nd(data, indices)

data = to_tensor(np.zeros((0,), 'float32'), 'cpu')
indices = to_tensor(np.zeros((1, 0), 'int64'), 'cpu')
out = gather_nd(data, indices)
actual = to_numpy(out)
expected = np.zeros((0,), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (0,), f'expected shape (0,), got {actual.shape}'
