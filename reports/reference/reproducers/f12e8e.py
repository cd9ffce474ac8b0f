# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: accepts invalid input
# When: an index beyond 32 bits.
# Exits 1 while the bug is there, and 0 once it is gone.
import sys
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


def read(data, key):
    try:
        return data[key]
    finally:
        mx.nd.waitall()


data = to_tensor(np.array([2.0], 'float32'), 'cpu')
i = to_tensor(np.array([4294967296], 'int64'), 'cpu')
try:
    out = read(data, np.s_[i])
    actual = to_numpy(out)
except Exception as error:
    print('raised', type(error).__name__)
else:
    sys.exit(f'expected an error, got {actual}')
