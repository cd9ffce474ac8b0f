"""A differential tester for the indexing operators of array frameworks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xcheck.errors import UsageError, XcheckError

if TYPE_CHECKING:
    from xcheck import strategies
    from xcheck.kernels.operands import Indices, Mask, Offsets, Values
    from xcheck.oracle.evaluate import evaluate
    from xcheck.porting.record import record
    from xcheck.testing.check import check
    from xcheck.testing.framework import Framework
    from xcheck.testing.outcome import Mismatch

__all__ = [
    "Framework",
    "Indices",
    "Mask",
    "Mismatch",
    "Offsets",
    "UsageError",
    "Values",
    "XcheckError",
    "check",
    "evaluate",
    "record",
    "strategies",
]

# Loaded on first use: the pytest plugin and `xcheck --help` import this package and must not pay for NumPy.
_HOMES = {
    **dict.fromkeys(["Indices", "Mask", "Offsets", "Values"], "kernels.operands"),
    "Framework": "testing.framework",
    "Mismatch": "testing.outcome",
    "check": "testing.check",
    "evaluate": "oracle.evaluate",
    "record": "porting.record",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module("xcheck.strategies")
    if name not in _HOMES:
        raise AttributeError(f"module 'xcheck' has no attribute {name!r}")
    return getattr(import_module(f"xcheck.{_HOMES[name]}"), name)
