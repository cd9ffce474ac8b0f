# paddle 3.3.1, paddle.put_along_axis: wrong value with more indices than the axis is long, indices that broadcast.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0], [3.0]], 'float32')
indices = paddle.to_tensor([[0, 0]], 'int64')
updates = paddle.to_tensor(4.0, 'float32')
out = paddle.put_along_axis(data, indices, updates, 1, 'assign', True, True)
actual = out.numpy()
expected = np.array([4.0], 'float32')
print('expected one of', expected, 'at position 1, got', actual)
assert actual.flat[1] in expected, 'no update has this value'
