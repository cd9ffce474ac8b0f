# paddle 3.3.1, paddle.masked_scatter: refuses a documented dtype with dtype=float16 or bfloat16.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0], 'float16')
mask = paddle.to_tensor([True], 'bool')
updates = paddle.to_tensor(3.0, 'float16')
out = paddle.masked_scatter(data, mask, updates)
actual = out.numpy()
expected = np.array([3.0], 'float16')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
