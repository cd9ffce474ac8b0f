# paddle 3.3.1, paddle.nn.functional.embedding: wrong gradient with sparse=True, an index that is the padding_idx.
import numpy as np
import paddle
FLOAT8 = {getattr(paddle, name, None): name for name in ('float8_e4m3fn', 'float8_e5m2')}

def to_numpy(tensor):
    if tensor.is_selected_rows():
        selected = tensor.value().get_selected_rows()
        rows = to_numpy(paddle.to_tensor(np.array(selected.get_tensor())))
        table = np.zeros((selected.height(), *rows.shape[1:]), rows.dtype)
        np.add.at(table, selected.rows(), rows)
        return table
    return (tensor.astype('float32') if tensor.dtype == paddle.bfloat16 or float8_dtype(tensor) else tensor).numpy()

def float8_dtype(tensor):
    return FLOAT8.get(tensor.dtype)

paddle.set_device('cpu')
data = paddle.to_tensor([[2.0]], 'float32')
indices = paddle.to_tensor([0], 'int64')
data.stop_gradient = False
out = paddle.nn.functional.embedding(indices, data, padding_idx=0, sparse=True)
out.backward(paddle.to_tensor([[1.0]], 'float32'))
actual = to_numpy(data.grad)
expected = np.array([[0.0]], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
