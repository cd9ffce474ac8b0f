# mxnet 1.9.1, mxnet.nd.Embedding: gradient raises
# When: sparse=True, dtype=float64 or float16.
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


def embedding(data, indices, sparse):
    if sparse and data.grad is not None:
        data.attach_grad(stype='row_sparse')
    return mx.nd.Embedding(indices, data, data.shape[0], data.shape[-1], data.dtype, sparse)


data = to_tensor(np.array([[2.0]], 'float64'), 'cpu')
indices = to_tensor(np.array([0], 'int64'), 'cpu')
cotangent = to_tensor(np.array([[1.0]], 'float64'), 'cpu')
out, pullback = vjp(lambda data: embedding(data, indices, sparse=True), data)
d_data, = pullback(cotangent)
actual = to_numpy(d_data)
