# mxnet 1.9.1, mxnet.nd.gather_nd: gradient crashes with a negative index.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import mxnet as mx
mx.set_np_shape(True)

signal.alarm(10)  # a framework's own handler of a crash may hang
data = mx.nd.array([2.0], dtype='float32')
indices = mx.nd.array([[-1]], dtype='int64')
try:
    with mx.autograd.record():
        data.attach_grad()
        out = mx.nd.gather_nd(data, indices)
except Exception as error:
    print('refusing this input is fine:', error)
else:
    out.backward(mx.nd.array([1.0], dtype='float32'))
    actual = data.grad.asnumpy()
    print('got', actual)
