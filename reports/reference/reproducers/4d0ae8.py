# mxnet 1.9.1, mxnet.np.ndarray.__getitem__: crash with an empty operand, a mask in the key.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def read(data, key):
    try:
        return data[key]
    finally:
        mx.nd.waitall()

def as_np(key):
    if isinstance(key, tuple):
        return tuple(map(as_np, key))
    return key.as_np_ndarray() if isinstance(key, mx.nd.NDArray) else key

signal.alarm(10)  # a framework's own handler of a crash may hang
data = mx.nd.array(np.zeros((0,), 'float32'), dtype='float32')
mask = mx.nd.array(np.zeros((0,), 'bool'), dtype='bool')
out = read(data.as_np_ndarray(), as_np(np.s_[mask])).as_nd_ndarray()
actual = out.asnumpy()
print('got', actual)
