from __future__ import annotations

import ctypes
from typing import Any
from unittest.mock import patch

import mxnet as mx

# Without this, a length of 0 means "unknown" and there are no 0-d arrays.
mx.set_np_shape(True)


def version() -> str:
    return str(mx.__version__)


def after_fork() -> None:
    """MXNet's fork handler turns OpenMP off and no API turns it on, so its settings object is constructed again."""
    get, construct = "_ZN5mxnet6engine6OpenMP3GetEv", "_ZN5mxnet6engine6OpenMPC1Ev"
    if hasattr(mx.base._LIB, get):  # 1.5 exports only its C API
        settings = ctypes.CFUNCTYPE(ctypes.c_void_p)((get, mx.base._LIB))()
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)((construct, mx.base._LIB))(settings)


def devices() -> list[str]:
    return ["cpu", "cuda"] if mx.context.num_gpus() else ["cpu"]


def find_device(device: str) -> Any:
    kind, _, number = device.replace("cuda", "gpu").partition(":")
    if kind not in mx.cpu().devstr2type:
        raise ValueError("MXNet's devices are cpu and cuda")
    if kind == "gpu" and int(number or 0) not in range(mx.context.num_gpus()):
        raise ValueError(f"MXNet sees {mx.context.num_gpus()} GPU(s)")
    return mx.context.Context(kind, int(number or 0))


def check_device(tensor: Any, device: str) -> None:
    if tensor.context != find_device(device):
        raise RuntimeError(f"a result is on {tensor.context}")


def to_tensor(array: Any, device: str) -> Any:
    return mx.nd.array(array, None if device == "cpu" else find_device(device), array.dtype)


def share(array: Any) -> Any:
    if array.dtype == "int8":  # which from_numpy refuses
        return to_tensor(array, "cpu")
    return mx.nd.from_numpy(array.view())  # it makes what it is given read-only


def to_numpy(tensor: Any) -> Any:
    if tensor.stype != "default":
        tensor = tensor.tostype("default")
    if not tensor.size:
        mx.nd.waitall()  # reading an empty array waits for nothing, and a later case would get this one's error
    return tensor.asnumpy()


def copy(tensor: Any) -> Any:
    return tensor.copy()


def synchronize(tensor: Any) -> None:
    tensor.wait_to_read()


def compiled(function: Any) -> Any:
    class SymbolicBlock(mx.gluon.HybridBlock):  # type: ignore[misc]
        def hybrid_forward(self, symbols: Any, *operands: Any) -> Any:
            with patch.multiple(mx, create=True, nd=symbols, np=getattr(symbols, "np", None)):
                return function(*operands)

    class TracedBlock(mx.gluon.HybridBlock):  # type: ignore[misc]
        def forward(self, *operands: Any) -> Any:  # MXNet 2 traces arrays, and takes only those of mx.np
            return function(*[operand.as_nd_ndarray() for operand in operands]).as_np_ndarray()

    symbolic = hasattr(mx.gluon.HybridBlock, "hybrid_forward")
    block = SymbolicBlock() if symbolic else TracedBlock()
    block.hybridize()
    return block if symbolic else lambda *operands: block(*[one.as_np_ndarray() for one in operands]).as_nd_ndarray()


def vjp(function: Any, *primals: Any) -> Any:
    for primal in primals:
        primal.attach_grad()
    with mx.autograd.record():
        out = function(*primals)

    def pullback(cotangent: Any) -> Any:
        mx.autograd.backward(out, cotangent, retain_graph=True)
        return [primal.grad for primal in primals]

    return out, pullback


def take(data: Any, indices: Any, axis: int, mode: str) -> Any:
    return mx.nd.take(data, indices, axis, mode)


def take_out(data: Any, indices: Any, axis: int, mode: str, out_shape: tuple[int, ...]) -> Any:
    out = mx.nd.ones(out_shape, data.context, data.dtype)
    mx.nd.take(data, indices, axis, mode, out=out)
    return out


def np_take(data: Any, indices: Any, axis: int | None, mode: str) -> Any:
    return mx.np.take(data.as_np_ndarray(), indices.as_np_ndarray(), axis, mode).as_nd_ndarray()


def pick(data: Any, indices: Any, axis: int, mode: str) -> Any:
    return mx.nd.pick(data, indices, axis, keepdims=True, mode=mode)


def gather_nd(data: Any, indices: Any) -> Any:
    return mx.nd.gather_nd(data, indices)


def scatter_nd(data: Any, indices: Any, updates: Any, out_shape: tuple[int, ...]) -> Any:
    return mx.nd.scatter_nd(updates, indices, getattr(data, "shape", out_shape))  # a symbol has no shape


def index_copy(data: Any, indices: Any, updates: Any) -> Any:
    return mx.nd.contrib.index_copy(data, indices, updates)


def index_add(data: Any, indices: Any, updates: Any) -> Any:
    return mx.npx.index_add(data.as_np_ndarray(), indices.as_np_ndarray(), updates.as_np_ndarray()).as_nd_ndarray()


def index_update(data: Any, indices: Any, updates: Any) -> Any:
    return mx.npx.index_update(data.as_np_ndarray(), indices.as_np_ndarray(), updates.as_np_ndarray()).as_nd_ndarray()


def take_float(data: Any, indices: Any, axis: int, mode: str) -> Any:
    return take(data, indices.astype("float32"), axis, mode)


def pick_float(data: Any, indices: Any, axis: int, mode: str) -> Any:
    return pick(data, indices.astype("float32"), axis, mode)


def gather_nd_float(data: Any, indices: Any) -> Any:
    return gather_nd(data, indices.astype("float32"))


def scatter_nd_float(data: Any, indices: Any, updates: Any, out_shape: tuple[int, ...]) -> Any:
    return scatter_nd(data, indices.astype("float32"), updates, out_shape)


def read(data: Any, key: Any) -> Any:
    try:
        return data[key]
    finally:
        mx.nd.waitall()  # a subscript is several operators, and a later case would get the error of one


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    try:
        if access == "iadd":
            data[key] += updates
        else:
            data[key] = updates.asnumpy().item() if access == "fill" else updates
    finally:
        mx.nd.waitall()
    return data


def as_np(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(as_np, key))
    return key.as_np_ndarray() if isinstance(key, mx.nd.NDArray) else key


def np_read(data: Any, key: Any) -> Any:
    return read(data.as_np_ndarray(), as_np(key)).as_nd_ndarray()


def np_write(data: Any, key: Any, updates: Any, access: str) -> Any:
    return write(data.as_np_ndarray(), as_np(key), updates.as_np_ndarray(), access).as_nd_ndarray()


def boolean_mask(data: Any, mask: Any) -> Any:
    return mx.nd.contrib.boolean_mask(data, mask)


def embedding(data: Any, indices: Any, sparse: bool) -> Any:
    if sparse and data.grad is not None:
        data.attach_grad(stype="row_sparse")
    return mx.nd.Embedding(indices, data, data.shape[0], data.shape[-1], data.dtype, sparse)
