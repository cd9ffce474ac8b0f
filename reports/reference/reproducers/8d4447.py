# mxnet 1.9.1, mxnet.np.ndarray.__setitem__: rejects valid input with access=write, data of rank 2 or more, updates with fewer axes that broadcast, None in the key.
import numpy as np
import mxnet as mx
mx.set_np_shape(True)

def write(data, key, updates, access):
    try:
        if access == 'iadd':
            data[key] += updates
        else:
            data[key] = updates.asnumpy().item() if access == 'fill' else updates
    finally:
        mx.nd.waitall()
    return data

def as_np(key):
    if isinstance(key, tuple):
        return tuple(map(as_np, key))
    return key.as_np_ndarray() if isinstance(key, mx.nd.NDArray) else key

data = mx.nd.array([[[2.0, 3.0]]], dtype='float32')
updates = mx.nd.array([[[[4.0, 5.0]]]], dtype='float32')
out = write(data.as_np_ndarray(), as_np(np.s_[:, :, None, None]), updates.as_np_ndarray(), 'write').as_nd_ndarray()
actual = out.asnumpy()
expected = np.array([[[4.0, 5.0]]], 'float32')
print('expected', expected, 'got', actual)
assert actual.shape == (1, 1, 2), f'expected shape (1, 1, 2), got {actual.shape}'
