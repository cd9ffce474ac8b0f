# paddle 3.3.1, paddle.Tensor.__getitem__: wrong shape with axes after the indexed one, ... in the key, a mask of rank 2 or more.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[[2.0, 3.0]]], 'float32')
mask = paddle.to_tensor([[True]], 'bool')
out = data[mask, ..., 1:]
actual = out.numpy()
expected = np.array([[3.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
