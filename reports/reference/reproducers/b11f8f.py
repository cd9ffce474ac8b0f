# tensorflow 2.22.1, tf.gather_nd: gradient raises with a single index or tuple with no axis of its own.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([2.0], tf.float32)
indices = tf.constant([0], tf.int64)
with tf.GradientTape(persistent=True) as tape:
    tape.watch(data)
    out = tf.gather_nd(data, indices, 0)
actual = np.asarray(tf.convert_to_tensor(tape.gradient(out, data, tf.constant(1.0, tf.float32))))
print('got', actual)
