# paddle 3.3.1, paddle.Tensor.__setitem__: rejects valid input with an empty operand, updates that broadcast, an index array in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
i = paddle.to_tensor(np.zeros((0,), 'int64'), 'int64')
updates = paddle.to_tensor(3.0, 'float32')
data[i] = updates
actual = data.numpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
