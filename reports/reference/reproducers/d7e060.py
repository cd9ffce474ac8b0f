# paddle 3.3.1, paddle.gather: wrong gradient with a single index or tuple with no axis of its own, axes before the indexed one, axes after the indexed one.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[[2.0, 3.0]]], 'float32')
indices = paddle.to_tensor(0, 'int64')
data.stop_gradient = False
out = paddle.gather(data, indices, 1)
out.backward(paddle.to_tensor([[1.0, 1.0]], 'float32'))
actual = data.grad.numpy()
expected = np.array([[[1.0, 1.0]]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
