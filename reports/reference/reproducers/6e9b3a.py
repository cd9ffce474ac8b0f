# tensorflow 2.22.1, tf.experimental.numpy.ndarray.__getitem__: wrong shape with arrays that only an integer or an empty ... moves to the front.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([[[2.0, 3.0]]], tf.float32)
i = tf.constant([1, 0], tf.int64)
tf.experimental.numpy.experimental_enable_numpy_behavior()
out = data[0, :, i]
actual = np.asarray(out)
expected = np.array([[3.0], [2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (2, 1), f'expected shape (2, 1), got {actual.shape}'
