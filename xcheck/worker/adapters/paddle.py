from __future__ import annotations

import inspect
import os
import sys
from functools import cache
from typing import Any

import numpy as np
import paddle

IMPORT_STARTS_DRIVER = True  # it counts the GPUs, and a forked process can then use none of them
FLOAT8 = {getattr(paddle, name, None): name for name in ("float8_e4m3fn", "float8_e5m2")}
REDUCTIONS = {"min": "amin", "max": "amax"}


def version() -> str:
    return str(paddle.__version__)


def devices() -> list[str]:
    cards = ["cuda"] if paddle.device.cuda.device_count() else []
    return ["cpu", *cards, *(paddle.device.get_all_custom_device_type() or ())]


def prepare(device: str) -> None:
    if device != "cpu":
        paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})  # or a missing kernel would run on the CPU
    paddle.set_device(device.replace("cuda", "gpu"))


def check_device(tensor: Any, device: str) -> None:
    if tensor._is_initialized() and str(tensor.place) != f"Place({paddle.get_device()})":
        raise RuntimeError(f"a result is on {tensor.place}")


def synchronize(tensor: Any) -> None:
    if not tensor.place.is_cpu_place():
        paddle.device.synchronize()


def to_tensor(array: Any, device: str) -> Any:
    return paddle.to_tensor(array)


def share(array: Any) -> Any:
    return paddle.Tensor(array, paddle.CPUPlace(), False, True)  # not persistable, and with no copy


def to_numpy(tensor: Any) -> Any:
    if tensor.is_selected_rows():  # a sparse gradient
        selected = tensor.value().get_selected_rows()
        rows = to_numpy(paddle.to_tensor(np.array(selected.get_tensor())))
        table = np.zeros((selected.height(), *rows.shape[1:]), rows.dtype)
        np.add.at(table, selected.rows(), rows)
        return table
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 or float8_dtype(tensor) else tensor).numpy()


def to_bfloat16(tensor: Any) -> Any:
    return tensor.astype("bfloat16")


def is_bfloat16(tensor: Any) -> bool:
    return bool(tensor.dtype == paddle.bfloat16)


def to_float8(tensor: Any, dtype: str) -> Any:
    return tensor.astype(dtype)


def float8_dtype(tensor: Any) -> str | None:
    return FLOAT8.get(tensor.dtype)


def swap_ends(tensor: Any) -> Any:
    return tensor.transpose([tensor.ndim - 1, *range(1, tensor.ndim - 1), 0] if tensor.ndim > 1 else [0])


def copy(tensor: Any) -> Any:
    return tensor.clone()


def compiled(function: Any, unknown: Any = (), tuples: bool = False) -> Any:
    """The operands named in `unknown` are declared with unknown lengths, but for the length of an index tuple."""

    # Otherwise each message starts with a traceback, and its cause is cut off.
    os.environ["TRANSLATOR_DISABLE_NEW_ERROR"], sys.tracebacklimit = "1", 0
    paddle.disable_signal_handler()  # which deadlocks when a thread of the executor crashes

    def declared(parameter: str, tensor: Any) -> Any:
        name = parameter.partition("_")[0]  # a number may follow
        known = tensor.shape if name not in unknown else tensor.shape[-1:] if tuples and name == "indices" else []
        return (None,) * (tensor.ndim - len(known)) + tuple(known), tensor.dtype, parameter, tensor.stop_gradient

    def traced(operands: Any) -> Any:
        return function(*operands)

    paddle.jit.not_to_static(traced)  # it has no control flow to rewrite

    @cache
    def program(*specs: Any) -> Any:
        inputs = [paddle.static.InputSpec(list(shape), *rest) for shape, *rest in specs]
        return paddle.jit.to_static(traced, [inputs], full_graph=True)

    parameters = list(inspect.signature(function).parameters)
    return lambda *operands: program(*map(declared, parameters, operands))(list(operands))


def vjp(function: Any, *primals: Any) -> Any:
    paddle.set_grad_enabled(True)  # a refused second-order pass leaves it off
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True)


def second_order(function: Any, primals: Any, cotangent: Any, tangents: Any) -> Any:
    cotangent.stop_gradient = False
    gradients = paddle.grad(vjp(function, *primals)[0], primals, cotangent, create_graph=True)
    return paddle.grad(gradients, cotangent, tangents)[0]


def components(indices: Any) -> Any:
    return tuple(paddle.unbind(indices, -1))


def take(data: Any, indices: Any, mode: str) -> Any:
    return paddle.take(data, indices, mode)


def gather(data: Any, indices: Any, axis: int) -> Any:
    return paddle.gather(data, indices, axis)


def gather_out(data: Any, indices: Any, axis: int) -> Any:
    out = paddle.empty([0], data.dtype)
    paddle.gather(data, indices, axis, out=out)
    return out


def index_select(data: Any, indices: Any, axis: int) -> Any:
    return paddle.index_select(data, indices, axis)


def index_select_out(data: Any, indices: Any, axis: int) -> Any:
    out = paddle.empty([0], data.dtype)
    paddle.index_select(data, indices, axis, out=out)
    return out


def index_sample(data: Any, indices: Any) -> Any:
    return paddle.index_sample(data, indices)


def take_along_axis(data: Any, indices: Any, axis: int, index_fit: str) -> Any:
    return paddle.take_along_axis(data, indices, axis, broadcast=index_fit == "broadcast")


def take_along_axis_out(data: Any, indices: Any, axis: int, index_fit: str) -> Any:
    out = paddle.empty([0], data.dtype)
    paddle.take_along_axis(data, indices, axis, broadcast=index_fit == "broadcast", out=out)
    return out


def gather_nd(data: Any, indices: Any) -> Any:
    return paddle.gather_nd(data, indices)


def put_along_axis(
    data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool, index_fit: str
) -> Any:
    reduce = REDUCTIONS.get(reduce, reduce)
    return paddle.put_along_axis(data, indices, updates, axis, reduce, include_self, index_fit == "broadcast")


def put_along_axis_(
    data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool, index_fit: str
) -> Any:
    data.put_along_axis_(indices, updates, axis, REDUCTIONS.get(reduce, reduce), include_self, index_fit == "broadcast")
    return data


def put_along_axis_scalar(
    data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool, index_fit: str
) -> Any:
    return put_along_axis(data, indices, updates.item(), axis, reduce, include_self, index_fit)


def scatter_add(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return paddle.scatter_add(data, axis, indices, updates)


def scatter_reduce(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    reduce = {"add": "sum", "mul": "prod", **REDUCTIONS}.get(reduce, reduce)
    return paddle.scatter_reduce(data, axis, indices, updates, reduce, include_self=include_self)


def scatter(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return paddle.scatter(data, indices, updates, overwrite=reduce == "assign")


def scatter_(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    paddle.scatter_(data, indices, updates, overwrite=reduce == "assign")
    return data


def scatter_nd(data: Any, indices: Any, updates: Any) -> Any:
    return paddle.scatter_nd(indices, updates, data.shape)


def scatter_nd_add(data: Any, indices: Any, updates: Any) -> Any:
    return paddle.scatter_nd_add(data, indices, updates)


def index_put(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return paddle.index_put(data, components(indices), updates, accumulate=reduce == "add")


def index_put_(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    paddle.index_put_(data, components(indices), updates, accumulate=reduce == "add")
    return data


def index_add(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return paddle.index_add(data, indices, axis, updates)


def index_add_alpha(data: Any, indices: Any, updates: Any, axis: int, alpha: float) -> Any:
    return paddle.index_add(data, indices, axis, updates, alpha=alpha)


def index_add_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    paddle.index_add_(data, indices, axis, updates)
    return data


def index_fill(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return paddle.index_fill(data, indices, axis, updates.item())


def index_fill_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    paddle.index_fill_(data, indices, axis, updates.item())
    return data


def read(data: Any, key: Any) -> Any:
    return data[key]


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    if access == "iadd":
        data[key] += updates
    else:
        data[key] = updates.item() if access == "fill" else updates
    return data


def masked_select(data: Any, mask: Any) -> Any:
    return paddle.masked_select(data, mask)


def masked_fill(data: Any, mask: Any, updates: Any) -> Any:
    return paddle.masked_fill(data, mask, updates)


def masked_fill_(data: Any, mask: Any, updates: Any) -> Any:
    data.masked_fill_(mask, updates)
    return data


def masked_fill_scalar(data: Any, mask: Any, updates: Any) -> Any:
    return paddle.masked_fill(data, mask, updates.item())


def masked_scatter(data: Any, mask: Any, updates: Any) -> Any:
    return paddle.masked_scatter(data, mask, updates)


def masked_scatter_(data: Any, mask: Any, updates: Any) -> Any:
    data.masked_scatter_(mask, updates)
    return data


def embedding(data: Any, indices: Any, padding_idx: int | None, sparse: bool) -> Any:
    return paddle.nn.functional.embedding(indices, data, padding_idx=padding_idx, sparse=sparse)


def segment_reduce(data: Any, ids: Any, reduce: str) -> Any:
    return getattr(paddle.geometric, "segment_sum" if reduce == "add" else f"segment_{reduce}")(data, ids)
