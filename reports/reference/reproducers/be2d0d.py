# paddle 3.3.1, paddle.put_along_axis: wrong gradient with reduce=max or min, a tie with an excluded element.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float32')
indices = paddle.to_tensor([0], 'int64')
updates = paddle.to_tensor([2.0], 'float32')
data.stop_gradient = False
updates.stop_gradient = False
out = paddle.put_along_axis(data, indices, updates, 0, 'amax', False, False)
out.backward(paddle.to_tensor([1.0], 'float32'))
actual = updates.grad.numpy()
expected = np.array([1.0], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
