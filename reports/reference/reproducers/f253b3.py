# paddle 3.3.1, paddle.Tensor.__getitem__: rejects valid input with index_dtype=int32, an index array in the key, a Python list in the key, two or more arrays or masks, data as a view.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0, 0.0]], 'float32')[..., ::2]
i = paddle.to_tensor([0, 0, 0, 0], 'int32')
out = data[[0, 0, 0, 0], i]
actual = out.numpy()
expected = np.array([2.0, 2.0, 2.0, 2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (4,), f'expected shape (4,), got {actual.shape}'
