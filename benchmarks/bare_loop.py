"""The calls of a search in a plain loop, NumPy in and out, with nothing generated, sent, guarded or checked.

backends.py runs this in a fresh worker, and then calls `main`. Each function is compiled or exported by itself.
"""

import os
import pickle
from pathlib import Path

from xcheck_worker.server import open_session, with_additions
from xcheck_worker.wire import unpack


def run(session, request):
    adapter, call = session.adapter, request["call"]
    function = session.bound(call)
    stacks = {name: unpack(packed) for name, packed in request["operands"].items()}
    builders = {name: session.builder(one[0], call["views"].get(name)) for name, one in request["operands"].items()}
    for row in range(request["cases"]):
        tensors = {name: builders[name](stack[row, ...]) for name, stack in stacks.items()}
        if "cotangent" in tensors:
            out, pullback = adapter.vjp(session.of_primals(function, call, tensors), *map(tensors.get, call["wrt"]))
            outputs = [out, *pullback(tensors["cotangent"])]
        else:
            outputs = [function(*session.arguments(call, tensors))]
        for tensor in outputs:
            if tensor is not None:
                adapter.to_numpy(tensor)


def main(path):
    """Replaces the requests in the file by the CPU-seconds that they took. The first is only a warm-up."""
    target, (first, *requests) = pickle.loads(Path(path).read_bytes())
    session = open_session(with_additions({}), target)
    run(session, first)
    start = sum(os.times()[:4])
    for request in requests:
        run(session, request)
    Path(path).write_text(str(sum(os.times()[:4]) - start))
