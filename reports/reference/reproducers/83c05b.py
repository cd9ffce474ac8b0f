# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: wrong shape with a 0-d result or update, ... in the key.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float32')
out = data[0, ...]
mx.nd.waitall()
actual = out.asnumpy()
expected = np.array(2.0, 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (), f'expected shape (), got {actual.shape}'
