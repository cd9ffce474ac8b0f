# paddle 3.3.1, paddle.Tensor.__getitem__: crash with an index array in the key, a Python list in the key, more index components than the data has axes.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle
FLOAT8 = {getattr(paddle, name, None): name for name in ('float8_e4m3fn', 'float8_e5m2')}

def prepare(device):
    if device != 'cpu':
        paddle.set_flags({'FLAGS_enable_api_kernel_fallback': False})
    paddle.set_device(device.replace('cuda', 'gpu'))

def to_tensor(array, device):
    return paddle.to_tensor(array)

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

def read(data, key):
    return data[key]

signal.alarm(10)  # a framework's own handler of a crash may hang
prepare('cpu')
data = to_tensor(np.array([2.0], 'float32'), 'cpu')
try:
    out = read(data, np.s_[:, [1, 1, 2], [0], [0], [0], [0], [0]])
    actual = to_numpy(out)
except Exception as error:
    print('refusing this input is fine:', error)
else:
    print('got', actual)
