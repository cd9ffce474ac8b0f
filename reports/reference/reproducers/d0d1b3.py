# tensorflow 2.22.1, tf.experimental.numpy.ndarray.__getitem__: gradient raises with axes before the indexed one, empty indices, a slice that selects nothing.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([[2.0]], tf.float32)
i = tf.constant(np.zeros((0,), 'int64'), tf.int64)
with tf.GradientTape(persistent=True) as tape:
    tape.watch(data)
    tf.experimental.numpy.experimental_enable_numpy_behavior()
    out = data[1:, i]
actual = np.asarray(tf.convert_to_tensor(tape.gradient(out, data, tf.constant(np.zeros((0, 0), 'float32'), tf.float32))))
print('got', actual)
