# mxnet 1.9.1, mxnet.nd.take: wrong gradient with mode=clip or wrap, an index beyond 32 bits.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0, 3.0], dtype='float32')
indices = mx.nd.array(np.array([2147483648], 'int64'), dtype='int64')
with mx.autograd.record():
    data.attach_grad()
    out = mx.nd.take(data, indices, 0, 'clip')
out.backward(mx.nd.array([1.0], dtype='float32'))
actual = data.grad.asnumpy()
expected = np.array([0.0, 1.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
