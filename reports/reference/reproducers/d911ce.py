# torch 2.13.0+cpu, torch.index_fill: gradient raises
# When: a negative index.
# Exits 1 while the bug is there, and 0 once it is gone.
import os

os.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one
import ctypes
import multiprocessing
import signal
import sys
import numpy as np
import torch


def prepare(device):
    if ':' in device:
        torch.get_device_module(device).set_device(device)


def to_tensor(array, device):
    tensor = torch.from_numpy(array)
    return tensor if device == 'cpu' else tensor.to(device)


def to_numpy(tensor):
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 else tensor).numpy(force=True)


def vjp(function, *operands):
    primals = [operand.detach().requires_grad_() for operand in operands]
    out = function(*primals)
    return (out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))


def index_fill(data, indices, updates, axis):
    return torch.index_fill(data, axis, indices, updates)


def main():
    for _ in range(48):
        prepare('cpu')
        data = to_tensor(np.array([2.0], 'float32'), 'cpu')
        indices = to_tensor(np.array([-1], 'int64'), 'cpu')
        updates = to_tensor(np.array(3.0, 'float32'), 'cpu')
        cotangent = to_tensor(np.array([1.0], 'float32'), 'cpu')
        try:
            out, pullback = vjp(lambda data, updates: index_fill(data, indices, updates, axis=0), data, updates)
        except Exception as error:  # refusing this input is fine
            print('refused:', error)
        else:
            d_data, d_updates = pullback(cotangent)
            actual = to_numpy(d_data)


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
