# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape with two or more arrays or masks, a mask of rank 2 or more.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[[2.0], [3.0]], [[4.0], [5.0]]], 'float32')
mask2 = paddle.to_tensor([[True, True], [True, False]], 'bool')
i = paddle.to_tensor([0, 0, 0], 'int64')
out = data[mask2, i]
actual = out.numpy()
expected = np.array([2.0, 3.0, 4.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (3,), f'expected shape (3,), got {actual.shape}'
