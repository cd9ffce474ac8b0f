# paddle 3.3.1, paddle.put_along_axis: rejects valid input with empty data, indices that broadcast.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor(np.zeros((1, 0), 'float32'), 'float32')
indices = paddle.to_tensor([[0]], 'int64')
updates = paddle.to_tensor(np.zeros((1, 0), 'float32'), 'float32')
out = paddle.put_along_axis(data, indices, updates, 0, 'assign', True, True)
actual = out.numpy()
expected = np.zeros((1, 0), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 0), f'expected shape (1, 0), got {actual.shape}'
