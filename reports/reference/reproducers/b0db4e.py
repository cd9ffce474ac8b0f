# paddle 3.3.1, paddle.Tensor.__setitem__: wrong value with an array or a mask in the key, data as a view.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2.0, 0.0, 3.0, 0.0], 'float32')[..., ::2]
i = paddle.to_tensor([1], 'int64')
updates = paddle.to_tensor([4.0], 'float32')
data[i] = updates
actual = data.numpy()
expected = np.array([2.0, 4.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
