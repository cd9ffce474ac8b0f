# paddle 3.3.1, paddle.Tensor.__getitem__: crash with an index array in the key, a Python list in the key, more index components than the data has axes.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
try:
    out = data[:, [1, 1, 2], [0], [0], [0], [0], [0]]
    actual = out.numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    print('got', actual)
