# tensorflow 2.22.1, tf.experimental.numpy.ndarray.__getitem__: wrong shape with indices that span 2 or more axes of their own, a key of one item, a Python list in the key.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([2.0], tf.float32)
tf.experimental.numpy.experimental_enable_numpy_behavior()
out = data[[[0]]]
actual = np.asarray(out)
expected = np.array([[2.0]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 1), f'expected shape (1, 1), got {actual.shape}'
