# paddle 3.3.1, paddle.Tensor.__setitem__: wrong value with access=fill, axes before the indexed one, a mask in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[3.0, 2.0, 6.0], [7.0, 8.0, 9.0], [10.0, 4.0, 5.0]], 'float32')
mask = paddle.to_tensor([False, False, True], 'bool')
updates = paddle.to_tensor(11.0, 'float32')
data[:, mask] = updates.item()
actual = data.numpy()
expected = np.array([[3.0, 2.0, 11.0], [7.0, 8.0, 11.0], [10.0, 4.0, 11.0]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
