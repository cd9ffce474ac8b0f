"""The unit of work: one API of one backend, on one device and in one mode."""

from dataclasses import dataclass

from xcheck.backends.backend import Backend
from xcheck.backends.dialect import Api, Mode


@dataclass(frozen=True)
class Unit:
    backend: Backend
    api: Api
    device: str = "cpu"
    mode: Mode = "eager"
    # For a user's own function: the attributes to pass it, and source that defines it for a reproducer.
    keywords: list[str] | None = None
    definition: str | None = None

    @property
    def key(self) -> str:
        return f"{self.backend.label} {self.api.name} {self.device} {self.mode}"

    @property
    def op_name(self) -> str:
        return self.backend.dialect.op_of(self.api).name
