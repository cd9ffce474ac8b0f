# mxnet 1.9.1, mxnet.program: wrong gradient with a negative index, duplicate indices, a read with index arrays, the step subscript.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def program(c, j):
    d = c[j]
    return d
c = mx.nd.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], dtype='float32')
j = mx.nd.array([4, 1, 4, 2, 0, -6, -6], dtype='int64')
with mx.autograd.record():
    c.attach_grad()
    d = program(c, j)
d.backward(mx.nd.array([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], dtype='float32'))
actual = c.grad.asnumpy()
expected = np.array([1.0, 3.0, 1.0, 0.0, 2.0, 0.0, 0.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
