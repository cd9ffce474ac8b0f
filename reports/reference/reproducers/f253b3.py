# paddle 3.3.1, paddle.Tensor.__getitem__: rejects valid input with index_dtype=int32, an index array in the key, a mask in the key, data as a view.
import numpy as np
import paddle

def swap_ends(tensor):
    return tensor.transpose([tensor.ndim - 1, *range(1, tensor.ndim - 1), 0] if tensor.ndim > 1 else [0])

paddle.set_device('cpu')
data = swap_ends(paddle.to_tensor([[2.0], [3.0]], 'float32'))
i = paddle.to_tensor([0, 0], 'int32')
mask = paddle.to_tensor([True, True], 'bool')
out = data[i, mask]
actual = out.numpy()
expected = np.array([2.0, 3.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2,), f'expected shape (2,), got {actual.shape}'
