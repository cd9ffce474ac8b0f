# mxnet 1.9.1, mxnet.nd.NDArray.__setitem__: rejects valid input with access=write, data of rank 2 or more, updates with fewer axes that broadcast, None in the key.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([[[2.0], [3.0]]], dtype='float32')
updates = mx.nd.array([[[4.0]], [[5.0]]], dtype='float32')
data[:, :, None] = updates
mx.nd.waitall()
actual = data.asnumpy()
expected = np.array([[[4.0], [5.0]]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 2, 1), f'expected shape (1, 2, 1), got {actual.shape}'
