# tensorflow 2.22.1, tf.math.segment: wrong gradient with reduce=mul, empty_segments=identity, dtype=complex64 or complex128, a segment or bag of two or more items.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant(np.array([complex('1+1j'), complex('2+2j')], 'complex64'), tf.complex64)
ids = tf.constant([0, 0], tf.int64)
try:
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(data)
        out = tf.math.segment_prod(data, ids)
    actual = np.asarray(tf.convert_to_tensor(tape.gradient(out, data, tf.constant(np.array([complex('1+0j')], 'complex64'), tf.complex64))))
except Exception as error:
    print('refusing this input is fine:', error)
else:
    actual = actual.ravel()[[0]]
    expected = np.array([complex('2-2j')], 'complex64')
    print('expected', expected, 'got', actual)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=5.058e-06)
