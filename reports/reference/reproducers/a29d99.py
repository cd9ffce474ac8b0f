# tensorflow 2.22.1, tf.math.unsorted_segment_mean: wrong value with dtype=bfloat16, 128 or more indices for one place, an operand or an axis of 256 or more elements, a zero.
import base64
import zlib
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf
FLOAT8 = {tf.as_dtype(name): name for name in ('float8_e4m3fn', 'float8_e5m2')}

def to_numpy(tensor):
    tensor = dense(tensor)
    return np.asarray(tensor.numpy(), np.float32 if tensor.dtype == tf.bfloat16 or float8_dtype(tensor) else None)

def float8_dtype(tensor):
    return FLOAT8.get(tensor.dtype)

def dense(gradient):
    return tf.convert_to_tensor(gradient)

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.cast(tf.constant(np.array([0.0], 'float32')), tf.bfloat16)
indices = tf.constant(np.resize(np.array([0], 'int64'), (261,)), tf.int64)
updates = tf.cast(tf.constant(np.frombuffer(zlib.decompress(base64.b64decode('eAFjYBgFoyEwGgKDIwQa7AeDOwBnzwDA')), 'float32').reshape((261,)).copy()), tf.bfloat16)
out = tf.math.unsorted_segment_mean(updates, indices, data.shape[0])
actual = to_numpy(out)
expected = np.array([0.003829956], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=6.156e-05)
