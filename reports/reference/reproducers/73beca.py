# paddle 3.3.1, paddle.scatter_nd_add: wrong shape with an empty operand.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
indices = paddle.to_tensor(np.zeros((0, 1), 'int64'), 'int64')
updates = paddle.to_tensor(np.zeros((0,), 'float32'), 'float32')
out = paddle.scatter_nd_add(data, indices, updates)
actual = out.numpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
