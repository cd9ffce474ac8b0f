# paddle 3.3.1, paddle.take: accepts invalid input with mode=raise, an index before the start.
import paddle

paddle.set_device('cpu')
data = paddle.to_tensor([2.0, 3.0], 'float32')
indices = paddle.to_tensor([-4], 'int64')
try:
    out = paddle.take(data, indices, 'raise')
    actual = out.numpy()
except Exception as error:
    print('raised as expected:', error)
else:
    raise AssertionError(f'expected an error, got {actual}')
