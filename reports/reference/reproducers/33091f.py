# paddle 3.3.1, paddle.index_add: gradient raises with empty data, a gradient for the updates alone.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor(np.zeros((0,), 'float32'), 'float32')
indices = paddle.to_tensor(np.zeros((0,), 'int64'), 'int64')
updates = paddle.to_tensor(np.zeros((0,), 'float32'), 'float32')
updates.stop_gradient = False
out = paddle.index_add(data, indices, 0, updates)
out.backward(paddle.to_tensor(np.zeros((0,), 'float32'), 'float32'))
actual = updates.grad.numpy()
print('got', actual)
