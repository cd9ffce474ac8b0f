# mxnet 1.9.1, mxnet.nd.Embedding: gradient raises with sparse=True, dtype=float64 or float16.
import mxnet as mx
mx.set_np_shape(True)

def to_numpy(tensor):
    if tensor.stype != 'default':
        tensor = tensor.tostype('default')
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()

data = mx.nd.array([[2.0]], dtype='float64')
indices = mx.nd.array([0], dtype='int64')
with mx.autograd.record():
    data.attach_grad()
    if True and data.grad is not None:
        data.attach_grad(stype='row_sparse')
    out = mx.nd.Embedding(indices, data, data.shape[0], data.shape[-1], data.dtype, True)
out.backward(mx.nd.array([[1.0]], dtype='float64'))
actual = to_numpy(data.grad)
print('got', actual)
