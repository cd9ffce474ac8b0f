# paddle 3.3.1, paddle.nn.functional.embedding: crash with dtype=float32 or float64 or float16 or bfloat16 or int8 or complex64 or complex128, an out-of-bounds index, a padding_idx.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import paddle

signal.alarm(10)  # a framework's own handler of a crash may hang
paddle.set_device('cpu')
data = paddle.to_tensor([[2.0], [3.0]], 'float32')
indices = paddle.to_tensor(np.array([-4294967297], 'int64'), 'int64')
try:
    out = paddle.nn.functional.embedding(indices, data, padding_idx=0, sparse=False)
    actual = out.numpy()
except Exception as error:
    print('raised as expected:', error)
else:
    raise AssertionError(f'expected an error, got {actual}')
