# tensorflow 2.22.1, tf.math.unsorted_segment_min: wrong value with an infinity.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant(np.array([3.4028235e+38], 'float32'), tf.float32)
indices = tf.constant([0], tf.int64)
updates = tf.constant(np.array([np.inf], 'float32'), tf.float32)
out = tf.math.unsorted_segment_min(updates, indices, data.shape[0])
actual = np.asarray(out)
expected = np.array([np.inf], 'float32')
print('expected', expected, 'got', actual)
np.testing.assert_array_equal(actual, expected)
