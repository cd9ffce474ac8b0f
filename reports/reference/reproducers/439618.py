# paddle 3.3.1, paddle.put_along_axis: crash with reduce=mean, include_self=False, dtype=uint8, 128 or more indices for one place, an operand or an axis of 256 or more elements.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2], 'uint8')
indices = paddle.to_tensor(np.resize(np.array([0], 'int64'), (256,)), 'int64')
updates = paddle.to_tensor(np.resize(np.array([1], 'uint8'), (256,)), 'uint8')
out = paddle.put_along_axis(data, indices, updates, 0, 'mean', False, False)
actual = out.numpy()
print('got', actual)
