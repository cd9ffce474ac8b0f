"""A batch as a request to a worker, and the worker's outputs as arrays."""

from xcheck.spec.case import Inputs
from xcheck.spec.casefile import without_bfloat16
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array
from xcheck.spec.program import Attrs
from xcheck.worker.messages import Call, Group, RunRequest
from xcheck.worker.wire import Packed, unpack


def call_of(inputs: Inputs, keywords: Attrs) -> Call:
    program = inputs.program
    return Call(
        arguments=program.arguments,
        keywords=keywords,
        results=program.results,
        views=inputs.views,
        wrt=inputs.wrt,
        source="",
        written=(),
        compile_options={},
        mapped=inputs.mapped,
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
    )


def _pack(stack: Array) -> Packed:
    return DTYPE_OF[stack.dtype].name, stack.shape, without_bfloat16(stack).tobytes()


def outputs_of(group: Group) -> dict[str, Array]:
    return {
        name: unpack(packed).astype(DTYPES["bfloat16"].numpy) if packed[0] == "bfloat16" else unpack(packed)
        for name, packed in group["outputs"].items()
    }
