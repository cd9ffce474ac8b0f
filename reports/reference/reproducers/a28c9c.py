# torch 2.13.0+cpu, torch.segment_reduce: crash
# When: reduce=max, indices whose shape does not match, a negative value.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import torch
SEGMENT_REDUCTIONS = {'add': 'sum', 'mul': 'prod', 'mean': 'mean', 'min': 'min', 'max': 'max'}


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def segment_reduce(data, given, axis, reduce, boundaries):
    return torch.segment_reduce(data, SEGMENT_REDUCTIONS[reduce], axis=axis, **{boundaries: given})


def main():
    for _ in range(48):
        prepare('cpu')
        data = to_tensor(np.array([[-196.0], [-193.0], [152.5]], 'float32'), 'cpu')
        offsets = to_tensor(np.array([[0, 3, 5], [0, 2, 5]], 'int64'), 'cpu')
        try:
            out = segment_reduce(data, offsets, axis=1, reduce='max', boundaries='offsets')
            actual = to_numpy(out)
        except Exception as error:  # refusing this input is fine
            print('refused:', error)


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
