"""What a campaign tells its listeners. Progress displays and reports only consume these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from xcheck.results.schema import Finding, Result
from xcheck.spec.dtypes import Array


@dataclass(frozen=True)
class Installing:
    label: str
    line: str


@dataclass(frozen=True)
class Named:
    """What a device really is."""

    place: str  # BACKEND on DEVICE
    name: str


@dataclass(frozen=True)
class Planned:
    units: int


@dataclass(frozen=True)
class Counted:
    """A unit's counts so far; its last one has `result.complete`."""

    unit: str
    result: Result


@dataclass(frozen=True)
class Paused:
    """A unit has had the first round of its search, and now lets the others have theirs."""

    unit: str


@dataclass(frozen=True)
class Sighted:
    """A wrong answer that is about to be shrunk, where that takes many compiles."""

    place: Result
    program: list[str]
    output: str


@dataclass(frozen=True)
class Found:
    unit: str
    finding: Finding
    files: dict[str, Array]  # the large operands that the finding points to


@dataclass(frozen=True)
class Agreed:
    """An API gives the spec's answer for the case of another backend's finding."""

    finding: str
    api: str


Event: TypeAlias = Installing | Named | Planned | Counted | Paused | Sighted | Found | Agreed
Listener: TypeAlias = Callable[[Event], None]
