# mxnet 1.9.1, mxnet.nd.NDArray.__setitem__: rejects valid input with access=fill, dtype=float64, a subnormal value.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0], dtype='float64')
updates = mx.nd.array(np.array(5.562684646268003e-309, 'float64'), dtype='float64')
data[:] = updates.asnumpy().item()
mx.nd.waitall()
actual = data.asnumpy()
expected = np.array([5.562684646268003e-309], 'float64')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
