# paddle 3.3.1, paddle.Tensor.__getitem__: crash with a negative step, an array or a mask in the key.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([[2.0], [3.0]], 'float32')
i = paddle.to_tensor([0], 'int64')
out = data[::-1, i]
actual = out.numpy()
print('got', actual)
