"""An adapter's file as typed hooks, checked when it is loaded."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

Tensor = Any
Function = Callable[..., Any]
REQUIRED = ("version", "to_tensor", "to_numpy")
_FLAGS = ("IMMUTABLE", "SLICES_ARE_VIEWS", "IMPORT_STARTS_DRIVER")
_DERIVATIVE_HOOKS = ("vjp", "jvp", "second_order")


class AdapterError(Exception):
    pass


def _absent(*arguments: Any, **keywords: Any) -> Any:
    raise NotImplementedError("the adapter lacks a hook that this case needs")


def _nothing(*arguments: Any) -> None:
    pass


def _hook(*parameters: str, default: Function = _absent) -> Any:
    return field(default=default, metadata={"parameters": parameters})


@dataclass(frozen=True)
class Adapter:
    """The manual's page on backends says what each hook is for."""

    namespace: dict[str, Any]  # what running the file left
    functions: dict[str, Function]  # all that the file can call, among them one for each API
    hooks: frozenset[str]  # those that the file has
    immutable: bool
    slices_are_views: bool
    preload: Sequence[str]
    import_starts_driver: bool

    version: Callable[[], object] = _hook()
    to_tensor: Callable[[NDArray[Any], str], Tensor] = _hook("array", "device")
    to_numpy: Callable[[Tensor], NDArray[Any]] = _hook("tensor")
    vjp: Callable[..., tuple[Tensor, Function]] = _hook("function", "primal")
    jvp: Callable[[Function, list[Tensor], list[Tensor]], tuple[Tensor, Tensor]] = _hook(
        "function", "primals", "tangents"
    )
    second_order: Callable[[Function, list[Tensor], Tensor, list[Tensor]], Tensor] = _hook(
        "function", "primals", "cotangent", "tangents"
    )
    to_bfloat16: Callable[[Tensor], Tensor] = _hook("tensor")
    is_bfloat16: Callable[[Tensor], bool] = _hook("tensor", default=lambda tensor: False)
    to_float8: Callable[[Tensor, str], Tensor] = _hook("tensor", "dtype")
    float8_dtype: Callable[[Tensor], str | None] = _hook("tensor", default=_nothing)
    reinterpret: Callable[[Tensor, str], Tensor] = _hook("tensor", "dtype")
    share: Callable[[NDArray[Any]], Tensor] = _hook("array")
    swap_ends: Callable[[Tensor], Tensor] = _hook("tensor")
    broadcast: Callable[[Tensor, tuple[int, ...]], Tensor] = _hook("tensor", "shape")
    copy: Callable[[Tensor], Tensor] = _hook("tensor")
    dense: Callable[[Tensor], Tensor] = _hook("gradient")
    devices: Callable[[], Sequence[str]] = _hook(default=lambda: ["cpu"])
    device_name: Callable[[str], str | None] = _hook("device", default=_nothing)
    prepare: Callable[[str], None] = _hook("device", default=_nothing)
    check_device: Callable[[Tensor, str], None] = _hook("tensor", "device", default=_nothing)
    synchronize: Callable[[Tensor], object] = _hook("tensor", default=_nothing)
    compiled: Callable[..., Function] = _hook("function")
    converted: Callable[..., Function] = _hook("function")
    vmap: Callable[[Function, tuple[int | None, ...]], Function] = _hook("function", "axes")
    looped: Callable[[Function], Function] = _hook("function")
    prepare_compiler: Callable[[], None] = _hook(default=_nothing)
    set_threads: Callable[[int], None] = _hook("count", default=_nothing)
    after_fork: Callable[[], None] = _hook(default=_nothing)


_PARAMETERS = {one.name: one.metadata["parameters"] for one in fields(Adapter) if one.metadata}


def adapter_from(namespace: dict[str, Any], files: Sequence[Path]) -> Adapter:
    """`namespace` is what running these files left."""
    path, helpers = files[-1], set[str]()
    for file in files:
        imported, defined = _imported_for_own_use(file)
        helpers = helpers - defined | imported
    for name in helpers.intersection(_DERIVATIVE_HOOKS):  # to leave it out might skip every gradient in silence
        raise AdapterError(f"{path} imports and uses {name}, which is the name of a hook. Import it under another.")
    hooks = {name: namespace[name] for name in _PARAMETERS if name in namespace}
    hooks = {name: one for name, one in hooks.items() if name not in helpers or name in REQUIRED}
    hooks = {name: one for name, one in hooks.items() if not inspect.ismodule(one)}
    if "converted" in hooks:  # a model has no derivatives, and is handed copies
        hooks = {name: one for name, one in hooks.items() if name not in (*_DERIVATIVE_HOOKS, "share")}
    for name in _PARAMETERS:
        if name in hooks or name in REQUIRED:
            _check_hook(path, name, hooks.get(name))
    preload = namespace.get("PRELOAD", ())
    if not isinstance(preload, (list, tuple)):
        raise AdapterError(f"PRELOAD in {path} must be a list of module names, not {preload!r}")
    functions = {name: value for name, value in namespace.items() if callable(value)}
    flags: dict[str, Any] = {name.lower(): bool(namespace.get(name)) for name in _FLAGS}
    return Adapter(namespace, functions, frozenset(hooks), preload=preload, **flags, **hooks)


def _check_hook(path: Path, name: str, hook: object) -> None:
    wanted = f"{name}({', '.join(_PARAMETERS[name])})"
    if not callable(hook):
        raise AdapterError(f"{path} must define the function {wanted}")
    try:
        inspect.signature(hook).bind(*_PARAMETERS[name])
    except ValueError:  # a compiled function need not tell its signature
        pass
    except TypeError as error:
        raise AdapterError(f"{path} has a {name} that cannot be called as {wanted}: {error}") from None


def _imported_for_own_use(path: Path) -> tuple[set[str], set[str]]:
    """And what it defines. A name that is imported under another, or never used, can only be meant as a hook."""
    module = ast.parse(path.read_bytes())
    imports = [node for node in module.body if isinstance(node, ast.ImportFrom)]
    imported = {alias.name for node in imports for alias in node.names if not alias.asname}
    names = [node for node in ast.walk(module) if isinstance(node, ast.Name)]
    defined = {node.name for node in module.body if isinstance(node, ast.FunctionDef)}
    defined |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return imported.intersection(node.id for node in names) - defined, defined
