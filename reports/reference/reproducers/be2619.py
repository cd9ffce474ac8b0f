# mxnet 1.9.1, mxnet.nd.take: rejects valid input with mode=raise, index_dtype=int8, an operand or an axis of 128 or more elements.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array(np.resize(np.array([1.0], 'float32'), (129,)), dtype='float32')
indices = mx.nd.array([0], dtype='int8')
out = mx.nd.take(data, indices, 0, 'raise')
actual = out.asnumpy()
expected = np.array([1.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
