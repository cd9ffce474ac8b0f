"""Kernels of language models, in torch, each with its plain reference: with a planted fault, or right.

Each fault is of the kind that the public report beside it describes. The code is our own.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

HALVES = ["float32", "float16", "bfloat16"]


@dataclass(frozen=True)
class Family:
    """What `check` is told about a kernel, and the shapes that a parametrised test of it would have."""

    reference: Callable[..., Any]
    operands: dict[str, Any]
    usual: dict[str, list[int]]
    sizes: dict[str, list[int]] = field(default_factory=dict)

    def planted(self, report: str, **options: Any) -> Callable[[Any], Any]:
        return lambda function: self._added(PLANTED, function, options | {"report": report})

    def right(self, **options: Any) -> Callable[[Any], Any]:
        return lambda function: self._added(RIGHT, function, options)

    def _added(self, catalogue: dict[str, "Entry"], function: Any, options: dict[str, Any]) -> Any:
        report = options.pop("report", "")
        usual = {"reference": self.reference, "operands": self.operands, "sizes": self.sizes, "framework": "torch"}
        catalogue[function.__name__] = Entry(function, self, usual | {"where": {"dtype": HALVES}} | options, report)
        return function


@dataclass(frozen=True)
class Entry:
    function: Callable[..., Any]
    family: Family
    options: dict[str, Any]
    report: str


PLANTED: dict[str, Entry] = {}
RIGHT: dict[str, Entry] = {}
