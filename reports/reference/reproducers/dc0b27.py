# mxnet 1.9.1, mxnet.nd.pick: wrong value with an index beyond 32 bits.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0, 3.0], dtype='float32')
indices = mx.nd.array(np.array([-4294967294], 'int64'), dtype='int64')
out = mx.nd.pick(data, indices, 0, keepdims=True, mode='clip')
actual = out.asnumpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
