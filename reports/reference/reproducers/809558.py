# paddle 3.3.1, paddle.Tensor.__setitem__: gradient raises with access=write, data of rank 2 or more, updates that broadcast.
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0, 3.0]], 'float32')
updates = paddle.to_tensor([[4.0]], 'float32')
data.stop_gradient = False
updates.stop_gradient = False
out = data.clone()
out[:] = updates
out.backward(paddle.to_tensor([[1.0, 1.0]], 'float32'))
actual = data.grad.numpy()
print('got', actual)
