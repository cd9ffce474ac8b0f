# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: rejects valid input with a single index or tuple with no axis of its own.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float32')
i = mx.nd.array(0, dtype='int64')
out = data[i]
mx.nd.waitall()
actual = out.asnumpy()
expected = np.array(2.0, 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (), f'expected shape (), got {actual.shape}'
