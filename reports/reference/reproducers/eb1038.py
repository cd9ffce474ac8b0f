# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: rejects valid input with dtype=float32, data of rank 2 or more, a slice bound outside its axis.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([[2.0, 3.0], [4.0, 5.0]], dtype='float32')
out = data[-3:, 1:]
mx.nd.waitall()
actual = out.asnumpy()
expected = np.array([[3.0], [5.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
