# paddle 3.3.1, paddle.Tensor.__setitem__: rejects valid input with access=write or fill, empty indices, updates that broadcast, a Python list in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
updates = paddle.to_tensor(3.0, 'float32')
data[[]] = updates
actual = data.numpy()
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
