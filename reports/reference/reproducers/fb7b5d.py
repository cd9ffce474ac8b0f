# paddle 3.3.1, paddle.Tensor.__setitem__: rejects valid input with None in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0, 3.0], 'float32')
updates = paddle.to_tensor([[[4.0, 5.0]]], 'float32')
data[None, None] = updates
actual = data.numpy()
expected = np.array([4.0, 5.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2,), f'expected shape (2,), got {actual.shape}'
