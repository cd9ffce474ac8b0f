from __future__ import annotations

import os
from functools import cache
from typing import Any

import torch
from torch.autograd import forward_ad

# Autograd imports these on first use, which would cost every fresh worker most of a second.
PRELOAD = ("torch.fx.experimental.symbolic_shapes", "torch._decomp.decompositions_for_jvp")
SLICES_ARE_VIEWS = True
FLOAT8 = {torch.float8_e4m3fn: "float8_e4m3fn", torch.float8_e5m2: "float8_e5m2"}
REDUCTIONS = {"add": "sum", "mul": "prod", "mean": "mean", "min": "amin", "max": "amax"}
SEGMENT_REDUCTIONS = {"add": "sum", "mul": "prod", "mean": "mean", "min": "min", "max": "max"}


def version() -> str:
    return str(torch.__version__)


def devices() -> list[str]:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return ["cpu"] + ([accelerator.type] if accelerator else [])


def prepare(device: str) -> None:
    if ":" in device:  # a kernel that is not torch's own, such as Triton's, launches on the current device
        torch.get_device_module(device).set_device(device)


def use_deterministic_algorithms() -> None:
    torch.set_deterministic_debug_mode("error")  # the better known switch also imports Inductor, in every worker


def check_device(tensor: Any, device: str) -> None:
    if tensor.device != torch.empty(0, device=device).device:
        raise RuntimeError(f"a result is on {tensor.device}")


def synchronize(tensor: Any) -> None:
    if not tensor.is_cpu:
        torch.accelerator.synchronize(tensor.device)


def to_tensor(array: Any, device: str) -> Any:
    tensor = torch.from_numpy(array)
    return tensor if device == "cpu" else tensor.to(device)


def to_numpy(tensor: Any) -> Any:
    tensor = tensor.to_dense() if tensor.is_sparse else tensor
    return (tensor.float() if tensor.dtype is torch.bfloat16 or tensor.dtype in FLOAT8 else tensor).numpy(force=True)


def to_bfloat16(tensor: Any) -> Any:
    return tensor.bfloat16()


def is_bfloat16(tensor: Any) -> bool:
    return tensor.dtype is torch.bfloat16


def to_float8(tensor: Any, dtype: str) -> Any:
    return tensor.to(getattr(torch, dtype))


def float8_dtype(tensor: Any) -> str | None:
    return FLOAT8.get(tensor.dtype)


def reinterpret(tensor: Any, dtype: str) -> Any:
    return tensor.view(getattr(torch, dtype))


def swap_ends(tensor: Any) -> Any:
    return tensor.transpose(0, -1)


def broadcast(tensor: Any, shape: tuple[int, ...]) -> Any:
    return tensor.expand(shape)


def copy(tensor: Any) -> Any:
    return tensor.clone()


@cache
def prepare_compiler() -> None:
    """Do what would cost every fresh worker seconds, and raise if there is no C++ compiler."""
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")  # the other way to look for a GPU spoils a fork
    from torch._inductor import compile_fx, config, cpp_builder, cpu_vec_isa  # noqa: F401

    cpp_builder.get_cpp_compiler()
    cpu_vec_isa.pick_vec_isa()
    if torch.accelerator.current_accelerator() is None:  # a compile might start its driver
        with config.patch(fx_graph_cache=False):
            compiled(lambda tiny: tiny + 1)(torch.ones(2))  # too small to start threads


def compiled(function: Any, dynamic: bool = True, backend: str = "inductor") -> Any:
    os.environ.pop("TORCHDYNAMO_DISABLE", None)
    torch._dynamo.config.disable = torch._dynamo.config.suppress_errors = False
    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = 10**6
    torch._functorch.config.donated_buffer = False  # or there could be no second backward pass
    torch.fx.experimental._config.use_duck_shape = False  # or lengths that happen to be equal cost a compile
    options = {"compile_threads": 1} if backend == "inductor" else None
    return torch.compile(function, fullgraph=True, dynamic=dynamic, backend=backend, options=options)


def as_module(function: Any) -> Any:
    """torch's exporters take a module, not a function."""

    class Model(torch.nn.Module):  # type: ignore[misc]
        def forward(self, *tensors: Any) -> Any:
            return function(*[tensor.clone() for tensor in tensors])  # a model cannot write to its inputs

    return Model().eval()


def vmap(function: Any, axes: tuple[int | None, ...]) -> Any:
    return torch.vmap(function, axes)


def looped(function: Any) -> Any:
    return lambda *stacks: torch.stack(list(map(function, *map(torch.unbind, stacks))))


def vjp(function: Any, *operands: Any) -> Any:
    primals = [operand.detach().requires_grad_() for operand in operands]  # the operands stay untracked
    out = function(*primals)
    return out, lambda cotangent: torch.autograd.grad(out, primals, cotangent, retain_graph=True, allow_unused=True)


def jvp(function: Any, primals: Any, tangents: Any) -> Any:
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(*map(forward_ad.make_dual, primals, tangents)))


def second_order(function: Any, primals: Any, cotangent: Any, tangents: Any) -> Any:
    out = function(*[primal.requires_grad_() for primal in primals])
    gradients = torch.autograd.grad(out, primals, cotangent.requires_grad_(), create_graph=True)
    return torch.autograd.grad(gradients, cotangent, tangents)[0]


def index_select(data: Any, indices: Any, axis: int) -> Any:
    return torch.index_select(data, axis, indices)


def index_select_out(data: Any, indices: Any, axis: int, out_shape: tuple[int, ...]) -> Any:
    out = data.new_ones(out_shape)
    torch.index_select(data, axis, indices, out=out)
    return out


def take(data: Any, indices: Any) -> Any:
    return torch.take(data, indices)


def take_out(data: Any, indices: Any) -> Any:
    out = data.new_ones(indices.shape)
    torch.take(data, indices, out=out)
    return out


def gather(data: Any, indices: Any, axis: int) -> Any:
    return torch.gather(data, axis, indices)


def gather_out(data: Any, indices: Any, axis: int) -> Any:
    out = data.new_ones(indices.shape)
    torch.gather(data, axis, indices, out=out)
    return out


def take_along_dim(data: Any, indices: Any, axis: int) -> Any:
    return torch.take_along_dim(data, indices, axis)


def take_along_dim_out(data: Any, indices: Any, axis: int, out_shape: tuple[int, ...]) -> Any:
    out = data.new_ones(out_shape)
    torch.take_along_dim(data, indices, axis, out=out)
    return out


def getitem(data: Any, indices: Any) -> Any:
    return data[indices.unbind(-1)]


def scatter(data: Any, indices: Any, updates: Any, axis: int, reduce: str) -> Any:
    options = {"assign": {}, "add": {"reduce": "add"}, "mul": {"reduce": "multiply"}}[reduce]
    return torch.scatter(data, axis, indices, updates, **options)


def scatter_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data.scatter_(axis, indices, updates)
    return data


def scatter_out(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    out = data.new_ones(data.shape)
    torch.scatter(data, axis, indices, updates, out=out)
    return out


def scatter_scalar(data: Any, indices: Any, updates: Any, axis: int, reduce: str) -> Any:
    return scatter(data, indices, updates.item(), axis, reduce)


def scatter_add(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return torch.scatter_add(data, axis, indices, updates)


def scatter_add_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data.scatter_add_(axis, indices, updates)
    return data


def scatter_add_out(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    out = data.new_ones(data.shape)
    torch.scatter_add(data, axis, indices, updates, out=out)
    return out


def scatter_reduce(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    return torch.scatter_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


def scatter_reduce_(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    data.scatter_reduce_(axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)
    return data


def scatter_reduce_out(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    out = data.new_ones(data.shape)
    torch.scatter_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self, out=out)
    return out


def index_put(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return torch.index_put(data, indices.unbind(-1), updates, accumulate=reduce == "add")


def index_put_(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    data.index_put_(indices.unbind(-1), updates, accumulate=reduce == "add")
    return data


def setitem(data: Any, indices: Any, updates: Any) -> Any:
    data[indices.unbind(-1)] = updates
    return data


def put(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    return torch.put(data, indices, updates, accumulate=reduce == "add")


def put_(data: Any, indices: Any, updates: Any, reduce: str) -> Any:
    data.put_(indices, updates, accumulate=reduce == "add")
    return data


def index_add(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return torch.index_add(data, axis, indices, updates)


def index_add_alpha(data: Any, indices: Any, updates: Any, axis: int, alpha: float) -> Any:
    return torch.index_add(data, axis, indices, updates, alpha=alpha)


def index_add_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data.index_add_(axis, indices, updates)
    return data


def index_add_out(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    out = data.new_ones(data.shape)
    torch.index_add(data, axis, indices, updates, out=out)
    return out


def index_reduce(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    return torch.index_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)


def index_reduce_(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    data.index_reduce_(axis, indices, updates, REDUCTIONS[reduce], include_self=include_self)
    return data


def index_reduce_out(data: Any, indices: Any, updates: Any, axis: int, reduce: str, include_self: bool) -> Any:
    out = data.new_ones(data.shape)
    torch.index_reduce(data, axis, indices, updates, REDUCTIONS[reduce], include_self=include_self, out=out)
    return out


def index_copy(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return torch.index_copy(data, axis, indices, updates)


def index_copy_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data.index_copy_(axis, indices, updates)
    return data


def index_copy_out(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    out = data.new_ones(data.shape)
    torch.index_copy(data, axis, indices, updates, out=out)
    return out


def index_fill(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return torch.index_fill(data, axis, indices, updates)


def index_fill_(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    data.index_fill_(axis, indices, updates)
    return data


def index_fill_scalar(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return torch.index_fill(data, axis, indices, updates.item())


def read(data: Any, key: Any) -> Any:
    return data[key]


def write(data: Any, key: Any, updates: Any, access: str) -> Any:
    if access == "iadd":
        data[key] += updates
    else:
        data[key] = updates.item() if access == "fill" else updates
    return data


def masked_select(data: Any, mask: Any) -> Any:
    return torch.masked_select(data, mask)


def masked_fill(data: Any, mask: Any, updates: Any) -> Any:
    return torch.masked_fill(data, mask, updates)


def masked_fill_(data: Any, mask: Any, updates: Any) -> Any:
    data.masked_fill_(mask, updates)
    return data


def masked_fill_scalar(data: Any, mask: Any, updates: Any) -> Any:
    return torch.masked_fill(data, mask, updates.item())


def masked_scatter(data: Any, mask: Any, updates: Any) -> Any:
    return torch.masked_scatter(data, mask, updates)


def masked_scatter_(data: Any, mask: Any, updates: Any) -> Any:
    data.masked_scatter_(mask, updates)
    return data


def embedding(data: Any, indices: Any, padding_idx: int | None, sparse: bool) -> Any:
    return torch.nn.functional.embedding(indices, data, padding_idx, sparse=sparse)


def embedding_bag(
    data: Any, indices: Any, *others: Any, reduce: str, boundaries: str, padding_idx: int | None, sparse: bool
) -> Any:
    offsets, weights = (None, *others, None)[:2] if boundaries == "rows" else (*others, None)[:2]
    options = {"per_sample_weights": weights, "include_last_offset": boundaries == "offsets"}
    mode = SEGMENT_REDUCTIONS[reduce]
    return torch.nn.functional.embedding_bag(
        indices, data, offsets, mode=mode, sparse=sparse, padding_idx=padding_idx, **options
    )


def segment_reduce(data: Any, given: Any, axis: int, reduce: str, boundaries: str) -> Any:
    return torch.segment_reduce(data, SEGMENT_REDUCTIONS[reduce], axis=axis, **{boundaries: given})
