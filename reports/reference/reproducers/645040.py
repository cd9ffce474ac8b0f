# tensorflow 2.22.1, tf.scatter_nd: rejects valid input with data of rank 2 or more, empty data.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant(np.zeros((1, 0), 'float32'), tf.float32)
indices = tf.constant([[0]], tf.int64)
updates = tf.constant(np.zeros((1, 0), 'float32'), tf.float32)
out = tf.scatter_nd(indices, updates, tf.cast(tf.shape(data), indices.dtype))
actual = np.asarray(out)
expected = np.zeros((1, 0), 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 0), f'expected shape (1, 0), got {actual.shape}'
