"""A batch as a request to a worker, and the worker's outputs as arrays."""

from xcheck.oracle.derivatives import tangents
from xcheck.spec.case import Batch
from xcheck.spec.casefile import without_bfloat16
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array, Shape
from xcheck.spec.geometry import InvalidShapes
from xcheck.worker.calls import Message
from xcheck.worker.wire import Packed, unpack


def operands_to_send(batch: Batch) -> dict[str, Array]:
    if batch.derivative not in ("forward_mode", "second_order"):
        return batch.operands
    return batch.operands | {f"{name}_tangent": stack for name, stack in tangents(batch).items()}


def keywords_on_offer(batch: Batch) -> Message:
    """What an adapter's function may name: the attributes, and the result's shape for an `out=` form."""
    try:
        out_shape: Shape = batch.geometry.out_shape
    except InvalidShapes:
        out_shape = ()
    return batch.attrs | {"out_shape": out_shape}


def request_for(batch: Batch) -> Message:
    return {
        "cases": len(batch),
        "attrs": keywords_on_offer(batch),
        "operands": {name: _pack(stack) for name, stack in operands_to_send(batch).items()},
        "views": batch.views,
        "derivative": batch.derivative,
        "wrt": batch.wrt,
    }


def _pack(stack: Array) -> Packed:
    return DTYPE_OF[stack.dtype].name, stack.shape, without_bfloat16(stack).tobytes()


def outputs_of(group: Message) -> dict[str, Array]:
    return {
        name: unpack(packed).astype(DTYPES["bfloat16"].numpy) if packed[0] == "bfloat16" else unpack(packed)
        for name, packed in group["outputs"].items()
    }
