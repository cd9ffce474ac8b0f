"""A user's function: what it names, and how it gets to a worker."""

import functools
import importlib.machinery
import inspect
import pickle
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle

from xcheck.errors import UsageError, unknown
from xcheck.kernels.signature import Signature
from xcheck.spec.formula_case import program_of
from xcheck.spec.ops import FORMULA_ATTRIBUTES, Op
from xcheck.spec.program import Attrs


def name_of(function: Callable[..., Any]) -> str:
    inner = function.func if isinstance(function, functools.partial) else function
    return str(getattr(inner, "__name__", type(inner).__name__))


def bound_attributes(function: Callable[..., Any], op: Op) -> Attrs:
    """The attributes that functools.partial has fixed."""
    keywords = function.keywords if isinstance(function, functools.partial) else {}
    return {name: value for name, value in keywords.items() if name in op.attributes}


def named_attributes(function: Callable[..., Any], op: Op) -> list[str]:
    """The attributes to pass by keyword. Raises UsageError unless the function can be called that way."""
    operands = tuple(program_of(op, {}).roles)
    usage = (
        f"{op.name} is called as function({', '.join(operands)}), with any of these by name: {', '.join(op.attributes)}"
    )
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        raise UsageError(
            f"the parameters of {name_of(function)} cannot be read. Wrap it in a lambda. {usage}."
        ) from None
    named = [name for name in signature.parameters if name in op.attributes]
    try:
        given = signature.bind_partial(*operands).arguments
        for name, parameter in signature.parameters.items():
            variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if name in given and name in FORMULA_ATTRIBUTES:
                raise TypeError(f"{given[name]} would be passed as {name!r}")
            if name not in given and name not in named and parameter.default is parameter.empty and not variadic:
                raise TypeError(str(unknown("parameter", name, op.attributes)).partition(" Choose")[0].rstrip("."))
        signature.bind(*operands, **dict.fromkeys(named))
    except TypeError as error:
        raise UsageError(f"{name_of(function)}{signature} does not fit: {error}\n{usage}.") from None
    return [name for name in named if name not in bound_attributes(function, op)]


def named_sizes(function: Callable[..., Any], kernel: Signature) -> list[str]:
    """The sizes to pass by keyword: those that the function needs beyond its operands."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # a compiled function need not tell
        return []
    try:
        given = signature.bind_partial(*kernel.operands).arguments
        needed = [name for name, one in signature.parameters.items() if name not in given and one.default is one.empty]
        sizes = [name for name in needed if name in kernel.names]
        signature.bind(*kernel.operands, **dict.fromkeys(sizes))
    except TypeError as error:
        usage = f"It is called with {', '.join(kernel.operands)}, and any of these by name: {', '.join(kernel.names)}"
        raise UsageError(f"{name_of(function)}{signature} does not fit: {error}\n{usage}.") from None
    return sizes


def pickled(objects: dict[str, Any], function: Callable[..., Any]) -> bytes:
    """By reference where a worker can import the function's module, as most can; else by value."""
    inner = function.func if isinstance(function, functools.partial) else function
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    by_value = module is not None and not _importable(module.__name__)
    by_value = by_value and getattr(module, "__name__", "") not in cloudpickle.list_registry_pickle_by_value()
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(objects))
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        advice = "Define it at the top level of a module, or pass isolate=False."
        raise UsageError(f"{name_of(function)} cannot be sent to a worker process: {error}. {advice}") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)


def _importable(name: str) -> bool:
    """Being in sys.modules does not say so: pytest's importlib mode puts test files there under made-up names."""
    top = name.partition(".")[0]
    path = getattr(sys.modules.get(top), "__file__", None)
    if top == "__main__":
        return False
    if top in sys.builtin_module_names or importlib.machinery.PathFinder.find_spec(top) is not None:
        return True
    # An editable install is found by a finder of its own.
    finders = [finder for finder in sys.meta_path if "pytest" not in type(finder).__module__]
    return path is not None and any(getattr(finder, "find_spec", lambda *_: None)(top, None) for finder in finders)
