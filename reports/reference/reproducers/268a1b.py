# mxnet 1.9.1, mxnet.nd.NDArray.__setitem__: wrong value with access=fill, a negative zero.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float32')
updates = mx.nd.array(-0.0, dtype='float32')
data[:] = updates.asnumpy().item()
mx.nd.waitall()
actual = data.asnumpy()
expected = np.array([-0.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.tobytes() == expected.tobytes(), f'expected {expected}, got {actual}'
