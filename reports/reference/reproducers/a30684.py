# paddle 3.3.1, paddle.masked_scatter: crash with a mask that is all false.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
mask = paddle.to_tensor([False], 'bool')
updates = paddle.to_tensor(np.zeros((0,), 'float32'), 'float32')
out = paddle.masked_scatter(data, mask, updates)
actual = out.numpy()
print('got', actual)
