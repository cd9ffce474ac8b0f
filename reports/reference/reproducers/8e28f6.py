# paddle 3.3.1, paddle.gather: wrong shape with index_dtype=int16 or int8 or uint8.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0]], 'float32')
indices = paddle.to_tensor([0], 'int16')
try:
    out = paddle.gather(data, indices, 1)
    actual = out.numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    expected = np.array([[2.0]], 'float32')
    print('expected', expected, 'got', actual)
    assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
