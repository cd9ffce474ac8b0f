# mxnet 1.9.1, mxnet.nd.NDArray.__getitem__: wrong gradient with a negative index.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

signal.alarm(10)  # a framework's own handler of a crash may hang
data = mx.nd.array([2.0], dtype='float32')
i = mx.nd.array([-1], dtype='int64')
with mx.autograd.record():
    data.attach_grad()
    out = data[i]
    mx.nd.waitall()
out.backward(mx.nd.array([1.0], dtype='float32'))
actual = data.grad.asnumpy()
expected = np.array([1.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
