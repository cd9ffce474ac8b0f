# paddle 3.3.1, paddle.put_along_axis: wrong gradient with updates larger than the indices.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
indices = paddle.to_tensor([0], 'int64')
updates = paddle.to_tensor([3.0, 4.0], 'float32')
data.stop_gradient = False
updates.stop_gradient = False
out = paddle.put_along_axis(data, indices, updates, 0, 'assign', True, False)
out.backward(paddle.to_tensor([1.0], 'float32'))
actual = updates.grad.numpy()
expected = np.array([1.0, 0.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2,), f'expected shape (2,), got {actual.shape}'
