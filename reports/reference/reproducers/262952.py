# paddle 3.3.1, paddle.geometric.segment: wrong gradient with reduce=max or min, a tie.
import numpy as np
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0, 2.0], 'float32')
ids = paddle.to_tensor([0, 0], 'int64')
data.stop_gradient = False
out = paddle.geometric.segment_max(data, ids)
out.backward(paddle.to_tensor([1.0], 'float32'))
actual = data.grad.numpy()
actual = data.grad.numpy().ravel()[[0, 1]].sum()
expected = 1.0
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=3.3e-06, err_msg='tied elements may split their gradient in any way, but it must add up')
