# tensorflow 2.22.1, tf.experimental.numpy.ndarray.__getitem__: gradient raises
# When: axes before the indexed one, empty indices, a slice that selects nothing.
# Exits 1 while the bug is there, and 0 once it is gone.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf


def find_device(device):
    kind, _, number = device.replace('cuda', 'gpu').upper().partition(':')
    found = tf.config.list_logical_devices(kind)
    if int(number or 0) not in range(len(found)):
        raise ValueError(f'TensorFlow sees {len(found)} {kind} device(s)')
    return str(found[int(number or 0)].name)


def prepare(device):
    if device == 'cpu':
        tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
    else:
        os.environ.setdefault('TF_FORCE_GPU_ALLOW_GROWTH', 'true')
        tf.config.set_soft_device_placement(False)
        tf.device(find_device(device)).__enter__()


def to_tensor(array, device):
    return tf.constant(array)


def to_numpy(tensor):
    tensor = dense(tensor)
    return np.asarray(tensor.numpy(), np.float32 if tensor.dtype == tf.bfloat16 else None)


def dense(gradient):
    return tf.convert_to_tensor(gradient)


def vjp(function, *primals):
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(primals)
        out = function(*primals)
    return (out, lambda cotangent: tape.gradient(out, primals, cotangent))


def numpy_read(data, key):
    tf.experimental.numpy.experimental_enable_numpy_behavior()
    return data[key]


prepare('cpu')
data = to_tensor(np.array([[2.0]], 'float32'), 'cpu')
i = to_tensor(np.zeros((0,), 'int64'), 'cpu')
cotangent = to_tensor(np.zeros((0, 0), 'float32'), 'cpu')
out, pullback = vjp(lambda data: numpy_read(data, np.s_[1:, i]), data)
d_data, = pullback(cotangent)
actual = to_numpy(d_data)
