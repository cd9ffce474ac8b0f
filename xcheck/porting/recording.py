"""A recording on disk: recording.json lists the call sites, and cases/ holds a case file for each distinct call."""

from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec

from xcheck.backends.loading import load_dialect
from xcheck.errors import UsageError
from xcheck.spec.files import blaming, read_json

FORMAT = 1
INDEX, CASES = "recording.json", "cases"

Stem: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[\w-]+\Z")]  # the name of a case file, without .json


class Origin(msgspec.Struct, frozen=True):
    """Where a call was made."""

    file: str  # of the user's own code
    line: int
    library: str = ""  # FILE:LINE, if a library made the call on that line's behalf

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Site(msgspec.Struct, kw_only=True):
    origin: Origin
    call: str  # the framework's own name for it
    api: str  # the API of its dialect that does the same
    calls: int = 0
    cases: Annotated[list[Stem], msgspec.Meta(min_length=1)]
    cut_from: dict[str, list[int]] = {}  # the real shape of the data, for each case that had to be made smaller


class Omission(msgspec.Struct, kw_only=True):
    origin: Origin
    call: str
    reason: str
    calls: int = 0


class Recording(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    framework: str
    version: str
    complete: bool = False  # whether the recorded code ran to its end
    sites: list[Site] = []
    left_out: list[Omission] = []
    backward_calls: int = 0  # made during backward passes, and so not recorded


def case_path(folder: Path, stem: str) -> Path:
    return folder / CASES / f"{stem}.json"


def read_recording(folder: Path) -> Recording:
    file = folder / INDEX
    if not file.exists():
        raise UsageError(f"there is no {INDEX} in {folder}. Make one with `xcheck record --out {folder} SCRIPT`.")
    fields = read_json(file, dict[str, object])
    with blaming(file):
        if fields.get("format") != FORMAT:
            raise UsageError(f"its format is {fields.get('format')!r}, and this xcheck reads format {FORMAT}")
        recording = msgspec.convert(fields, Recording)
        load_dialect(recording.framework)  # a bare name, so that it cannot name an interpreter
    return recording
