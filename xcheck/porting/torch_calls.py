"""torch's indexing calls, from the arguments that its dispatcher shows. This module runs in the user's process."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch

from xcheck.derived.catalogue import DERIVED_OPS
from xcheck.porting.calls import Call, LeftOut
from xcheck.porting.derived_calls import DerivedCall
from xcheck.porting.torch_keys import BasicItems
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.dtypes import DTYPES, FLOAT8, Array, DType, Shape
from xcheck.spec.geometry import bind
from xcheck.spec.key import key_text
from xcheck.spec.ops import load_op

_REDUCTIONS = {"sum": "add", "prod": "mul", "multiply": "mul", "amax": "max", "amin": "min"}
_BAG_MODES = ("add", "mean", "max")


def _checked_dtype(data: Any, *selectors: Any) -> DType:
    dtype = DTYPES.get(str(data.dtype).removeprefix("torch."))
    if dtype is None or dtype.name in FLOAT8:
        raise LeftOut(f"the spec has no dtype {data.dtype}")
    if data.layout != torch.strided or data.is_nested or not data.ndim:
        raise LeftOut("its data is sparse, nested or 0-d")
    if any(one.is_meta or torch._subclasses.fake_tensor.is_fake(one) for one in selectors):
        raise LeftOut("its indices have no values")
    return dtype


def _tracked(values: dict[str, Any]) -> tuple[str, ...]:
    names = [name for name, operand in values.items() if getattr(operand, "requires_grad", False)]
    return tuple(names) if torch.is_grad_enabled() else ()


def _derived(
    api: str, op: str, values: dict[str, Any], selectors: dict[str, Any], free: Iterable[int] = (), **attrs: Any
) -> DerivedCall:
    """Of the `values`, only the shape, the dtype and the need for a gradient are looked at."""
    return DerivedCall(
        f"torch.{api}",
        DERIVED_OPS[op],
        DERIVED_OPS[op].complete(attrs),
        _checked_dtype(values["data"], *selectors.values()),
        {name: tuple(getattr(value, "shape", ())) for name, value in values.items()},
        {name: tuple(one.shape) for name, one in selectors.items()},
        lambda: {name: (one.bool() if _is_mask(one) else one).numpy(force=True) for name, one in selectors.items()},
        _tracked(values),
        tuple(free),
    )


def _is_mask(tensor: Any) -> bool:
    return tensor.dtype in (torch.bool, torch.uint8)


def _call(api: str, op: str, data: Any, indices: Any, updates: Any = None, **attrs: Any) -> Call:
    """Of `data` and `updates`, only the shape, the dtype and the need for a gradient are looked at."""
    dtype, spec = _checked_dtype(data, indices), load_op(op)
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
        _tracked({"data": data, "updates": updates}),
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


def _advanced(given: dict[str, Any]) -> Call | DerivedCall:
    """x[i, j] and x[:, i] are cases of formulas, which the most APIs take. Any other key is kept as it is."""
    data, updates = given["self"], given.get("values")
    basic = given.get("basic") or BasicItems(None, data)
    axes = [axis for axis, index in enumerate(given["indices"]) if index is not None]
    components = [given["indices"][axis] for axis in axes]
    if not basic.is_plain or any(map(_is_mask, components)) or (len(axes) > 1 and axes[-1] >= len(axes)):
        return _subscript(basic, given)
    attrs: dict[str, Any] = {}
    if axes[0]:
        ops, indices, attrs = ("take", "scatter"), components[0], {"axis": axes[0]}
    else:
        # The components may lie on the CPU and on the data's device.
        together = torch.broadcast_tensors(*(index.to(components[-1].device) for index in components))
        ops, indices = ("gather_nd", "scatter_nd"), torch.stack(together, -1)
    gather = _call("Tensor.__getitem__", ops[0], data, indices, **attrs)
    if updates is None:
        return gather
    attrs |= _reduction("assign", given) | {"updates_fit": "broadcast"}
    call = _call("index_put", ops[1], data, indices, updates, **attrs)
    try:
        bind(call.op, call.attrs, call.data, call.indices, call.updates)
    except InvalidShapes:  # they had more axes, of length 1
        return _call("index_put", ops[1], data, indices, _shaped(updates, gather.geometry.moved_shape), **attrs)
    return call


def _subscript(basic: BasicItems, given: dict[str, Any]) -> DerivedCall:
    key, tensors = basic.key_with(given["indices"], _is_mask)
    attrs: dict[str, Any] = {
        "key": key_text(tuple(key)),
        "order": "integers_first" if int in map(type, key) else "numpy",
    }
    if "values" not in given:
        indexed = sum(tensors[one].ndim if str(one).startswith("mask") else one is not None for one in key)
        free = range(indexed, basic.base.ndim)
        return _derived("Tensor.__getitem__:key", "subscript", {"data": basic.base}, tensors, free, **attrs)
    # Masks alone name no place twice, so they add as += does.
    adding = "iadd" if all(map(_is_mask, tensors.values())) else "accumulate"
    values = {"data": basic.base, "updates": given["values"]}
    access = adding if given.get("accumulate") else "write"
    return _derived("Tensor.__setitem__:key", "subscript", values, tensors, access=access, **attrs)


def _masked(op: str, given: dict[str, Any]) -> DerivedCall:
    data, mask = given["self"], given["mask"]
    values = {"data": data} | ({} if op == "masked_select" else {"updates": given.get("value", given.get("source"))})
    lengths = (1,) * (data.ndim - mask.ndim) + tuple(mask.shape)[-data.ndim :]
    if op != "masked_select":  # out of place, the data may broadcast too
        values["data"] = _shaped(data, torch.broadcast_shapes(data.shape, mask.shape))
    free = [axis for axis, length in enumerate(lengths) if length == 1 and mask.ndim <= data.ndim]
    return _derived(op, op, values, {"mask": mask}, free)


def _padding(given: dict[str, Any]) -> dict[str, Any]:
    """A missing padding_idx arrives as -1, and a negative one as the row that it names."""
    padding = given.get("padding_idx")
    return {"padding_idx": None if padding == -1 else padding, "sparse": given.get("sparse", False)}


def _embedding(given: dict[str, Any]) -> Call | DerivedCall:
    table, indices, attrs = given["weight"], given["indices"], _padding(given)
    if attrs == _padding({}):
        return _call("index_select", "take", table, indices)
    return _derived("nn.functional.embedding", "embedding", {"data": table}, {"indices": indices}, [1], **attrs)


def _embedding_bag(given: dict[str, Any]) -> DerivedCall:
    way, weights = "offsets" if given.get("include_last_offset") else "starts", given.get("per_sample_weights")
    values = {"data": given["weight"]} | ({} if weights is None else {"weights": weights})
    selectors = {"indices": given["indices"], way: given["offsets"]}
    attrs = _padding(given) | {"reduce": _BAG_MODES[given.get("mode", 0)], "boundaries": way}
    return _derived("nn.functional.embedding_bag", "embedding_bag", values, selectors, [1], **attrs)


def _segment_reduce(given: dict[str, Any]) -> DerivedCall:
    if given.get("initial") is not None:
        raise LeftOut("the spec has no initial value for a segment")
    way, data = "offsets" if given.get("lengths") is None else "lengths", given["data"]
    axis = given.get("axis", 0) % data.ndim
    attrs = {"axis": axis, "reduce": _REDUCTIONS.get(given["reduce"], given["reduce"]), "boundaries": way}
    free = range(axis + 1, data.ndim)
    return _derived("segment_reduce", "segment_reduce", {"data": data}, {way: given[way]}, free, **attrs)


TRANSLATIONS: dict[str, Callable[[dict[str, Any]], Call | DerivedCall]] = {
    **{op: partial(_masked, op) for op in ("masked_select", "masked_fill", "masked_scatter")},
    **dict.fromkeys(("embedding_bag", "embedding_bag_forward_only"), _embedding_bag),
    "segment_reduce": _segment_reduce,
    "index_select": _index_select,
    "embedding": _embedding,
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
