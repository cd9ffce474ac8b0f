# tensorflow 2.22.1, tf.Variable.scatter: accepts invalid input
# When: data of rank 2 or more.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import os
os.environ['ENABLE_RUNTIME_UPTIME_TELEMETRY'] = '0'
import tensorflow as tf


def find_device(device):
    kind, _, number = device.replace('cuda', 'gpu').upper().partition(':')
    found = tf.config.list_logical_devices(kind)
    if int(number or 0) not in range(len(found)):
        raise ValueError(f'TensorFlow sees {len(found)} {kind} device(s)')
    return str(found[int(number or 0)].name)


def prepare(device):
    if device == 'cpu':
        tf.config.set_visible_devices(tf.config.list_physical_devices('CPU'))
    else:
        os.environ.setdefault('TF_FORCE_GPU_ALLOW_GROWTH', 'true')
        tf.config.set_soft_device_placement(False)
        tf.device(find_device(device)).__enter__()


def to_tensor(array, device):
    return tf.constant(array)


def to_numpy(tensor):
    tensor = dense(tensor)
    return np.asarray(tensor.numpy(), np.float32 if tensor.dtype == tf.bfloat16 else None)


def dense(gradient):
    return tf.convert_to_tensor(gradient)


def variable_scatter(data, indices, updates, reduce, alpha=1):
    name = 'sub' if alpha == -1 else 'update' if reduce == 'assign' else reduce
    return getattr(tf.Variable(data), f'scatter_{name}')(tf.IndexedSlices(updates, indices)).value()


def main():
    for _ in range(48):
        prepare('cpu')
        data = to_tensor(np.array([[[2.0], [3.0]]], 'float32'), 'cpu')
        indices = to_tensor(np.array([[[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]]], 'int64'), 'cpu')
        updates = to_tensor(np.array([[[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]], [[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]], [[[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]], [[[1.0]], [[1.0]]]]], 'float32'), 'cpu')
        try:
            out = variable_scatter(data, indices, updates, reduce='add', alpha=-1)
            actual = to_numpy(out)
        except Exception as error:
            print('raised', type(error).__name__)
        else:
            sys.exit(f'expected an error, got {actual}')


def guarded():
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
        signal.signal(number, signal.SIG_DFL)  # a framework's own handler may hang
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # end with the parent
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    main()


# In a child process, so that a crash or a hang also ends with status 1.
if __name__ == "__main__":
    for _ in range(3):
        child = multiprocessing.get_context("fork").Process(target=guarded, daemon=True)
        child.start()
        child.join(300)
        child.kill()
        if child.exitcode != 0:
            sys.exit("still running" if child.exitcode is None else f"failed with exit code {child.exitcode}")
