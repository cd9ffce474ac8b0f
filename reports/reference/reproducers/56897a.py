# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape with None in the key, an index array in the key.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
i = paddle.to_tensor([0, 0], 'int64')
out = data[None, i]
actual = out.numpy()
expected = np.array([[2.0, 2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 2), f'expected shape (1, 2), got {actual.shape}'
