# tensorflow 2.22.1, tf.scatter_nd: refuses a documented dtype with index_dtype=int16.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([0.0], tf.float32)
indices = tf.constant([[0]], tf.int16)
updates = tf.constant([2.0], tf.float32)
out = tf.scatter_nd(indices, updates, tf.cast(tf.shape(data), indices.dtype))
actual = np.asarray(out)
expected = np.array([2.0], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
