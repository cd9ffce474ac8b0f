# mxnet 1.9.1, mxnet.nd.Embedding: gradient raises with sparse=True, index_dtype=int8, an operand or an axis of 128 or more elements.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def to_numpy(tensor):
    if tensor.stype != 'default':
        tensor = tensor.tostype('default')
    if not tensor.size:
        mx.nd.waitall()
    return tensor.asnumpy()

data = mx.nd.array(np.resize(np.array([1.0], 'float32'), (129, 1)), dtype='float32')
indices = mx.nd.array([0], dtype='int8')
with mx.autograd.record():
    data.attach_grad()
    if True and data.grad is not None:
        data.attach_grad(stype='row_sparse')
    out = mx.nd.Embedding(indices, data, data.shape[0], data.shape[-1], data.dtype, True)
out.backward(mx.nd.array([[1.0]], dtype='float32'))
actual = to_numpy(data.grad)
print('got', actual)
