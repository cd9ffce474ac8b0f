# torch 2.16.0+cu132, torch.segment_reduce: crash with boundaries=offsets, dtype=float32 or float64 or float16 or bfloat16, index_dtype=int64, boundaries that do not divide the items.
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
import signal
import numpy as np
import torch

signal.alarm(10)  # a framework's own handler of a crash may hang
data = torch.tensor([2.0], dtype=torch.float32)
offsets = torch.tensor(np.array([-1000000000, 0], 'int64'), dtype=torch.int64)
try:
    out = torch.segment_reduce(data, 'max', axis=0, offsets=offsets)
    actual = out.detach().cpu().numpy()
except Exception as error:
    print('refusing this input is fine:', error)
else:
    print('got', actual)
