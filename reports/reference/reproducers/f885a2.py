# tensorflow 2.22.1, tf.math.unsorted_segment_prod: wrong gradient with dtype=complex64 or complex128, duplicate indices.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant(np.array([complex('1+0j')], 'complex64'), tf.complex64)
indices = tf.constant([0, 0], tf.int64)
updates = tf.constant(np.array([complex('1+1j'), complex('2+2j')], 'complex64'), tf.complex64)
with tf.GradientTape(persistent=True) as tape:
    tape.watch(updates)
    out = tf.math.unsorted_segment_prod(updates, indices, data.shape[0])
actual = np.asarray(tf.convert_to_tensor(tape.gradient(out, updates, tf.constant(np.array([complex('1+0j')], 'complex64'), tf.complex64))))
actual = actual.ravel()[[0]]
expected = np.array([complex('2-2j')], 'complex64')
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=5.058e-06)
