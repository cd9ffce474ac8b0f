# paddle 3.3.1, paddle.put_along_axis: gradient crashes with a negative index.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
indices = paddle.to_tensor([-1], 'int64')
updates = paddle.to_tensor([3.0], 'float32')
try:
    data.stop_gradient = False
    updates.stop_gradient = False
    out = paddle.put_along_axis(data, indices, updates, 0, 'assign', True, False)
except Exception as error:
    print('refusing this input is fine:', error)
else:
    out.backward(paddle.to_tensor([1.0], 'float32'))
    actual = data.grad.numpy()
    print('got', actual)
