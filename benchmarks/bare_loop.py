"""The calls of a campaign in a plain loop, NumPy in and out, with nothing generated, sent or checked.

Usage, in a framework's interpreter: python bare_loop.py ADAPTER FUNCTION CALLS. Prints the CPU seconds.
"""

import inspect
import pickle
import runpy
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

adapter = SimpleNamespace(**runpy.run_path(sys.argv[1]))
function = getattr(adapter, sys.argv[2])
named = inspect.signature(function).parameters
calls = [
    (
        partial(function, **{name: value for name, value in attrs.items() if name in named}),
        [np.frombuffer(contents, dtype).reshape(shape).copy() for dtype, shape, contents in operands],
        tracked,
    )
    for attrs, operands, tracked in pickle.loads(Path(sys.argv[3]).read_bytes())
]


def run(call, arrays, tracked):
    tensors = [adapter.to_tensor(array, "cpu") for array in arrays]
    if not tracked:
        return adapter.to_numpy(call(*tensors))
    data, indices, *updates, cotangent = tensors
    out, pullback = adapter.vjp(lambda data, *updates: call(data, indices, *updates), data, *updates)
    return [adapter.to_numpy(tensor) for tensor in (out, *pullback(cotangent)) if tensor is not None]


for part in (calls[:200], calls):  # the first is for imports and first calls
    start = time.process_time()
    for one in part:
        with suppress(Exception):
            run(*one)
print(time.process_time() - start)
