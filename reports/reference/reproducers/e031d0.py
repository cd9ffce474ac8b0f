# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: rejects valid input with a slice that selects nothing.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float32')
out = data[1:0]
mx.nd.waitall()
actual = out.asnumpy()
expected = np.zeros((0,), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (0,), f'expected shape (0,), got {actual.shape}'
