# mxnet 1.9.1, mxnet.nd.take: crash with index_dtype=uint8, an index past the end, an empty indexed axis.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

signal.alarm(10)  # a framework's own handler of a crash may hang
data = mx.nd.array(np.zeros((0,), 'float32'), dtype='float32')
indices = mx.nd.array([1], dtype='uint8')
try:
    out = mx.nd.take(data, indices, 0, 'raise')
    actual = out.asnumpy()
except Exception as error:
    print('raised as expected:', error)
else:
    raise AssertionError(f'expected an error, got {actual}')
