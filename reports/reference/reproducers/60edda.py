# paddle 3.3.1, paddle.Tensor.__setitem__: wrong gradient with an axis of length 1, a key of one item, a mask in the key.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
mask = paddle.to_tensor([True], 'bool')
updates = paddle.to_tensor([3.0], 'float32')
data.stop_gradient = False
updates.stop_gradient = False
out = data.clone()
out[mask] = updates
out.backward(paddle.to_tensor([1.0], 'float32'))
actual = updates.grad.numpy()
expected = np.array([1.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
