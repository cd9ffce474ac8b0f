# tensorflow 2.22.1, tf.math.unsorted_segment_mean: refuses a documented dtype with dtype=complex64 or complex128.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant(np.array([complex('0j')], 'complex64'), tf.complex64)
indices = tf.constant([0], tf.int64)
updates = tf.constant(np.array([complex('1+1j')], 'complex64'), tf.complex64)
out = tf.math.unsorted_segment_mean(updates, indices, data.shape[0])
actual = np.asarray(out)
expected = np.array([complex('1+1j')], 'complex64')
print('expected', expected, 'got', actual)
assert actual.shape == (1,), f'expected shape (1,), got {actual.shape}'
