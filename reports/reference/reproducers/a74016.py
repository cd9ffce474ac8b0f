# paddle 3.3.1, paddle.take_along_axis: refuses a documented dtype with dtype=float16 or bfloat16.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float16')
indices = paddle.to_tensor([0], 'int64')
out = paddle.take_along_axis(data, indices, 0, broadcast=False)
actual = out.numpy()
expected = np.array([2.0], 'float16')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
