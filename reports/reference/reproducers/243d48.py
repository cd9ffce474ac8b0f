# paddle 3.3.1, paddle.geometric.segment: crash with an empty operand.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor(np.zeros((0,), 'float32'), 'float32')
ids = paddle.to_tensor(np.zeros((0,), 'int64'), 'int64')
out = paddle.geometric.segment_sum(data, ids)
actual = out.numpy()
print('got', actual)
