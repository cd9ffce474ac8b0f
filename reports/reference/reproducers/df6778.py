# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape with axes before the indexed one, empty indices.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0, 3.0]], 'float32')
i = paddle.to_tensor(np.zeros((0,), 'int64'), 'int64')
out = data[:, i]
actual = out.numpy()
expected = np.zeros((1, 0), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 0), f'expected shape (1, 0), got {actual.shape}'
