"""A batch as a request to a worker, and the worker's outputs as arrays."""

from math import inf

import psutil

from xcheck.spec.case import Inputs
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array
from xcheck.spec.program import Attrs
from xcheck.worker.messages import Call, Group, RunRequest
from xcheck.worker.wire import NARROW, Packed, contents_of, unpack

_SHARE_OF_MEMORY = 0.8  # of what is free, for a huge case


def call_of(inputs: Inputs, keywords: Attrs) -> Call:
    program = inputs.program
    return Call(
        arguments=program.arguments,
        keywords=keywords,
        results=program.results,
        item=None,
        views=inputs.views,
        wrt=inputs.wrt,
        source="",
        written=(),
        compile_options={},
        mapped=inputs.mapped,
        spread={},
        parts=[],
    )


def run_request(call: Call, arrays: dict[str, Array], derivative: str | None, repeats: int = 1) -> RunRequest:
    return RunRequest(
        job="run",
        call=call,
        cases=len(next(iter(arrays.values()))),
        operands={name: _pack(stack) for name, stack in arrays.items()},
        derivative=derivative,
        repeats=repeats,
        bands=True,
        widened=False,
        seconds=inf,
        memory=int(_SHARE_OF_MEMORY * psutil.virtual_memory().available) if call["spread"] else 0,
    )


def _pack(stack: Array) -> Packed:
    return DTYPE_OF[stack.dtype].name, stack.shape, contents_of(in_plain_numpy(stack))


def outputs_of(group: Group) -> dict[str, Array]:
    return {
        name: unpack(packed).astype(DTYPES[packed[0]].numpy) if packed[0] in NARROW else unpack(packed)
        for name, packed in group["outputs"].items()
    }
