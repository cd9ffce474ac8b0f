# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: accepts invalid input with an index beyond 32 bits.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

data = mx.nd.array([2.0, 3.0, 4.0], dtype='float32')
i = mx.nd.array(np.array([4294967298], 'int64'), dtype='int64')
try:
    out = data[i]
    mx.nd.waitall()
    actual = out.asnumpy()
except Exception as error:
    print('raised as expected:', error)
else:
    raise AssertionError(f'expected an error, got {actual}')
