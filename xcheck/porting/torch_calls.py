"""torch's indexing calls, as its dispatcher shows them. This module runs in the user's process."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from xcheck.porting.calls import Call, LeftOut
from xcheck.porting.origins import Origins
from xcheck.porting.recorder import Recorder
from xcheck.spec.dtypes import DTYPES, Array, Shape
from xcheck.spec.geometry import InvalidShapes, bind
from xcheck.spec.ops import load_op

_REDUCTIONS = {"sum": "add", "prod": "mul", "multiply": "mul", "amax": "max", "amin": "min"}
_NONE_OF_THE_SIX = "it is none of the six ops"
# These index by a tensor too. Under inference_mode, some arrive before they are broken down.
_OTHER_INDEXING = frozenset(
    (
        *("masked_select", "masked_scatter", "embedding_bag", "embedding_bag_forward_only", "embedding_renorm"),
        *("nll_loss", "nll_loss_nd", "nll_loss_forward", "nll_loss2d", "nll_loss2d_forward", "cross_entropy_loss"),
        *("one_hot", "bincount", "segment_reduce", "repeat_interleave", "max_unpool2d", "max_unpool3d"),
        *("unsafe_masked_index", "unsafe_masked_index_put_accumulate"),
    )
)


class IndexingMode(TorchDispatchMode):  # type: ignore[misc]
    """Runs every operator as it was called, and tells the recorder of those that index."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder, self.pid = recorder, os.getpid()
        self.origins = Origins("torch", ("torch._compile", "torch._dynamo", "torch._ops"))
        self.wrapped: tuple[object, Any, Any] | None = None  # the last remainder: its instruction, input and result

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.__name__.partition(".")[0].strip("_") if func.namespace == "aten" else ""
        # A data loader's forked workers inherit the mode, and must not write into the folder.
        if (name in _TRANSLATIONS or name in _OTHER_INDEXING or name == "remainder") and os.getpid() == self.pid:
            arguments = dict(zip((one.name for one in func._schema.arguments), args, strict=False)) | (kwargs or {})
            self._note(name, arguments, result)
        return result

    def _note(self, name: str, arguments: dict[str, Any], result: Any) -> None:
        if torch._C._current_graph_task_id() != -1:
            self.recorder.recording.backward_calls += name != "remainder"
            return
        wrapped, self.wrapped = self.wrapped, None
        if name == "remainder":
            self.wrapped = _instruction(), arguments["self"], result
            return
        # take_along_dim arrives as a remainder and a gather from one instruction. The first has the user's indices.
        if name == "gather" and wrapped and wrapped[2] is arguments["index"] and wrapped[0] == _instruction():
            name, arguments = "take_along_dim", arguments | {"indices": wrapped[1]}
        origin = self.origins.of(sys._getframe())
        if name in _OTHER_INDEXING:
            self.recorder.leave_out(origin, name, _NONE_OF_THE_SIX)
        else:
            self.recorder.note(origin, _PUBLIC_NAMES.get(name, name), partial(_TRANSLATIONS[name], arguments))


def _instruction() -> object:
    """Names the Python instruction that called into torch."""
    frame: Any = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).startswith((__name__, "torch._compile", "torch._dynamo")):
        frame = frame.f_back
    return frame and (id(frame), frame.f_code, frame.f_lasti)


def _call(api: str, op: str, data: Any, indices: Any, updates: Any = None, **attrs: Any) -> Call:
    """Of `data` and `updates`, only the shape, the dtype and the need for a gradient are looked at."""
    dtype = DTYPES.get(str(data.dtype).removeprefix("torch."))
    if dtype is None:
        raise LeftOut(f"the spec has no dtype {data.dtype}")
    if data.layout != torch.strided or data.is_nested or not data.ndim:
        raise LeftOut("its data is sparse, nested or 0-d")
    if indices.is_meta or torch._subclasses.fake_tensor.is_fake(indices):
        raise LeftOut("its indices have no values")
    spec = load_op(op)
    operands = {"data": data, "updates": updates}
    tracked = [name for name, operand in operands.items() if getattr(operand, "requires_grad", False)]
    expanded = any(not stride and length > 1 for stride, length in zip(indices.stride(), indices.shape, strict=True))
    return Call(
        f"torch.{api}",
        spec,
        spec.complete(attrs),
        dtype,
        tuple(data.shape),
        tuple(indices.shape),
        tuple(getattr(updates, "shape", ())) if spec.scatters else None,
        partial(_corner, indices),
        tuple(tracked) if torch.is_grad_enabled() else (),
        {"indices": "expanded"} if expanded else {},
    )


def _corner(indices: Any, shape: Shape) -> Array:
    array: Array = indices[tuple(map(slice, shape))].numpy(force=True)
    return array


def _shaped(tensor: Any, shape: Any) -> Any:
    """Stands for a tensor in another shape, and holds no values."""
    return torch.empty(tuple(shape), dtype=tensor.dtype, device="meta", requires_grad=tensor.requires_grad)


def _index_select(given: dict[str, Any]) -> Call:
    return _call("index_select", "take", given["self"], given["index"].reshape(-1), axis=given["dim"])


def _take_along_dim(given: dict[str, Any]) -> Call:
    if given.get("dim") is None:
        return _call("take", "take", given["self"], given["indices"].reshape(-1), axis=None)
    attrs = {"axis": given["dim"], "index_fit": "broadcast"}
    return _call("take_along_dim", "take_along_axis", given["self"], given["indices"], **attrs)


def _along_axis(api: str, reduce: str, given: dict[str, Any]) -> Call:
    attrs = _reduction(reduce, given) | {"axis": given["dim"], "index_fit": "corner"}
    if "src" not in given:
        return _call(api, "put_along_axis", given["self"], given["index"], updates_fit="broadcast", **attrs)
    return _call(api, "put_along_axis", given["self"], given["index"], given["src"], updates_fit="corner", **attrs)


def _slices(api: str, reduce: str, given: dict[str, Any]) -> Call:
    attrs = _reduction(reduce, given) | ({} if "source" in given else {"updates_fit": "broadcast"})
    updates = given["source"] if "source" in given else given["value"]
    return _call(api, "scatter", given["self"], given["index"].reshape(-1), updates, axis=given["dim"], **attrs)


def _put(given: dict[str, Any]) -> Call:
    updates = _shaped(given["source"], given["index"].shape)
    return _call("put", "scatter", given["self"], given["index"], updates, axis=None, **_reduction("assign", given))


def _reduction(default: str, given: dict[str, Any]) -> dict[str, Any]:
    reduce = "add" if given.get("accumulate") else given.get("reduce", default)
    return {"reduce": _REDUCTIONS.get(reduce, reduce), "include_self": given.get("include_self", True)}


def _advanced(given: dict[str, Any]) -> Call:
    """x[i, j] and x[:, i]. For x[:, i, j] and x[i, :, j], the indexed axes are moved to the front."""
    data, updates = given["self"], given.get("values")
    axes = [axis for axis, index in enumerate(given["indices"]) if index is not None]
    components = [given["indices"][axis] for axis in axes]
    if any(index.dtype in (torch.bool, torch.uint8) for index in components):
        raise LeftOut("indexing by a mask is none of the six ops")
    attrs: dict[str, Any] = {}
    if len(axes) == 1 and axes[0]:
        ops, indices, attrs = ("take", "scatter"), components[0], {"axis": axes[0]}
    else:
        # The components may lie on the CPU and on the data's device.
        together = torch.broadcast_tensors(*(index.to(components[-1].device) for index in components))
        ops, indices = ("gather_nd", "scatter_nd"), torch.stack(together, -1)
        order = axes + [axis for axis in range(data.ndim) if axis not in axes]
        data = _shaped(data, (data.shape[axis] for axis in order))
    gather = _call("Tensor.__getitem__", ops[0], data, indices, **attrs)
    if updates is None:
        return gather
    attrs |= _reduction("assign", given) | {"updates_fit": "broadcast"}
    call = _call("index_put", ops[1], data, indices, updates, **attrs)
    try:
        bind(call.op, call.attrs, call.data, call.indices, call.updates)
    except InvalidShapes:  # they had more axes, of length 1, or their axes were in the data's own order
        return _call("index_put", ops[1], data, indices, _shaped(updates, gather.geometry.moved_shape), **attrs)
    return call


_TRANSLATIONS: dict[str, Callable[[dict[str, Any]], Call]] = {
    "index_select": _index_select,
    "embedding": lambda given: _call("index_select", "take", given["weight"], given["indices"]),
    "take": lambda given: _call("take", "take", given["self"], given["index"], axis=None),
    "gather": lambda given: _call(
        "gather", "take_along_axis", given["self"], given["index"], axis=given["dim"], index_fit="corner"
    ),
    "take_along_dim": _take_along_dim,
    "scatter": partial(_along_axis, "scatter", "assign"),
    "scatter_add": partial(_along_axis, "scatter_add", "add"),
    "scatter_reduce": partial(_along_axis, "scatter_reduce", "add"),
    "index_add": partial(_slices, "index_add", "add"),
    "index_reduce": partial(_slices, "index_reduce", "add"),
    "index_copy": partial(_slices, "index_copy", "assign"),
    "index_fill": partial(_slices, "index_fill", "assign"),
    "put": _put,
    **dict.fromkeys(("index", "unsafe_index", "index_put", "index_put_impl", "unsafe_index_put"), _advanced),
}
_PUBLIC_NAMES = {
    **dict.fromkeys(("index", "unsafe_index"), "getitem"),
    **dict.fromkeys(("index_put_impl", "unsafe_index_put"), "index_put"),
}
