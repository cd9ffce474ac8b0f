# paddle 3.3.1, paddle.index_put: rejects valid input with a single index or tuple with no axis of its own.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
indices = paddle.to_tensor([0], 'int64')
updates = paddle.to_tensor(3.0, 'float32')
out = paddle.index_put(data, tuple(paddle.unbind(indices, -1)), updates, accumulate=False)
actual = out.numpy()
expected = np.array([3.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
