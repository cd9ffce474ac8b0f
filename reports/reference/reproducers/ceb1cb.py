# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: wrong shape with ... in the key, arrays that only an integer or an empty ... moves to the front.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([[[2.0]]], dtype='float32')
i = mx.nd.array([0, 0], dtype='int64')
out = data[:, i, ..., 0]
mx.nd.waitall()
actual = out.asnumpy()
expected = np.array([[2.0], [2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
