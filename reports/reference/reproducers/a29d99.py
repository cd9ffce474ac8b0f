# tensorflow 2.22.1, tf.math.unsorted_segment_mean: wrong gradient with dtype=float16 or bfloat16, 128 or more indices for one place, an operand or an axis of 2048 or more elements.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([0.0], tf.float16)
indices = tf.constant(np.resize(np.array([0], 'int64'), (2053,)), tf.int64)
updates = tf.constant(np.resize(np.array([1.0], 'float16'), (2053,)), tf.float16)
with tf.GradientTape(persistent=True) as tape:
    tape.watch(updates)
    out = tf.math.unsorted_segment_mean(updates, indices, data.shape[0])
actual = np.asarray(tf.convert_to_tensor(tape.gradient(out, updates, tf.constant([1.0], tf.float16))))
expected = np.resize(np.array([0.000487], 'float16'), (2053,))
print('expected', expected, 'got', actual)
np.testing.assert_allclose(actual, expected, rtol=0, atol=1.014e-06)
