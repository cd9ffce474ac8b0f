# paddle 3.3.1, paddle.Tensor.__setitem__: wrong value with access=fill, dtype=int64 or int32, a value that a narrower dtype cannot hold.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2], 'int32')
updates = paddle.to_tensor(np.array(384068711, 'int32'), 'int32')
data[()] = updates.item()
actual = data.numpy()
expected = np.array([384068711], 'int32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
