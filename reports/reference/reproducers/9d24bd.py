# mxnet 1.9.1, mxnet.nd.take: wrong gradient
# When: mode=clip or wrap, an index beyond 32 bits.
# Exits 1 while the bug is there, and 0 once it is gone.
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


def vjp(function, *primals):
    for primal in primals:
        primal.attach_grad()
    with mx.autograd.record():
        out = function(*primals)

    def pullback(cotangent):
        mx.autograd.backward(out, cotangent, retain_graph=True)
        return [primal.grad for primal in primals]
    return (out, pullback)


def take(data, indices, axis, mode):
    return mx.nd.take(data, indices, axis, mode)


data = to_tensor(np.array([2.0, 3.0], 'float32'), 'cpu')
indices = to_tensor(np.array([2147483648], 'int64'), 'cpu')
cotangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
out, pullback = vjp(lambda data: take(data, indices, axis=0, mode='clip'), data)
d_data, = pullback(cotangent)
actual = to_numpy(d_data)
expected = np.array([0.0, 1.0], 'float32')
np.testing.assert_array_equal(actual, expected)
