# paddle 3.3.1, paddle.put_along_axis:scalar: rejects valid input with index_fit=broadcast, dtype=float64 or int32 or uint8.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float64')
indices = paddle.to_tensor([0], 'int64')
updates = paddle.to_tensor(3.0, 'float64')
out = paddle.put_along_axis(data, indices, updates.item(), 0, 'assign', True, True)
actual = out.numpy()
expected = np.array([3.0], 'float64')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
