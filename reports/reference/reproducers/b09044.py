# mxnet 1.9.1, mxnet.nd.gather_nd: crash with tuples of length 0.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

signal.alarm(10)  # a framework's own handler of a crash may hang
data = mx.nd.array([2.0], dtype='float32')
indices = mx.nd.array(np.zeros((0, 1), 'int64'), dtype='int64')
out = mx.nd.gather_nd(data, indices)
actual = out.asnumpy()
print('got', actual)
