# mxnet 1.9.1, mxnet.np.take: rejects valid input with mode=raise, a negative index.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float32')
indices = mx.nd.array([-1], dtype='int64')
out = mx.np.take(data.as_np_ndarray(), indices.as_np_ndarray(), 0, 'raise').as_nd_ndarray()
actual = out.asnumpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
