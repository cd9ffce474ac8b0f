# paddle 3.3.1, paddle.put_along_axis:scalar: wrong value with dtype=float64, a value that a narrower dtype cannot hold.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float64')
indices = paddle.to_tensor([0], 'int64')
updates = paddle.to_tensor(np.array(-196.66549221276628, 'float64'), 'float64')
out = paddle.put_along_axis(data, indices, updates.item(), 0, 'assign', True, False)
actual = out.numpy()
expected = np.array([-196.66549221276628], 'float64')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
