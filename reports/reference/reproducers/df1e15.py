# tensorflow 2.22.1, tf.math.segment: wrong second-order derivative with reduce=max or min or mean, empty_segments=zero, an empty segment or bag.
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf

def dense(gradient):
    return tf.convert_to_tensor(gradient)

def vjp(function, *primals):
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(primals)
        out = function(*primals)
    return (out, lambda cotangent: tape.gradient(out, primals, cotangent))

def second_order(function, primals, cotangent, tangents):
    with tf.GradientTape() as outer:
        outer.watch(cotangent)
        gradients = [dense(gradient) for gradient in vjp(function, *primals)[1](cotangent)]
    return outer.gradient(gradients, cotangent, tangents)

tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
data = tf.constant([2.0], tf.float32)
ids = tf.constant([1], tf.int64)
data_tangent = tf.constant([1.0], tf.float32)
try:
    actual = np.asarray(second_order(lambda data: tf.math.segment_max(data, ids), [data], tf.constant([1.0, 1.0], tf.float32), [data_tangent]))
except Exception as error:
    print('refusing this input is fine:', error)
else:
    expected = np.array([0.0, 1.0], 'float32')
    print('expected', expected, 'got', actual)
    np.testing.assert_array_equal(actual, expected)
