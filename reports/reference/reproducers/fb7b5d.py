# paddle 3.3.1, paddle.Tensor.__setitem__: wrong gradient with data of rank 2 or more, None in the key, an integer in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0, 3.0], [4.0, 5.0]], 'float32')
updates = paddle.to_tensor([[6.0], [7.0]], 'float32')
data.stop_gradient = False
updates.stop_gradient = False
out = data.clone()
out[0, :, None] = updates
out.backward(paddle.to_tensor([[1.0, 1.0], [1.0, 1.0]], 'float32'))
actual = updates.grad.numpy()
expected = np.array([[1.0], [1.0]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
