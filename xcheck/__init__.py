"""A differential tester for the indexing operators of array frameworks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xcheck.errors import UsageError, XcheckError

if TYPE_CHECKING:
    from xcheck.oracle.evaluate import evaluate

__all__ = ["UsageError", "XcheckError", "evaluate"]

# Loaded on first use: the pytest plugin and `xcheck --help` import this package and must not pay for NumPy.
_HOMES = {"evaluate": "xcheck.oracle.evaluate"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xcheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
