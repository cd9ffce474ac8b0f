"""What a campaign leaves behind. These structures are report.json, format 1."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from xcheck.campaign.place import Place
from xcheck.campaign.timing import Timing
from xcheck.spec.casefile import Operand, StoredCase

FORMAT = 1

Phase: TypeAlias = Literal["forward", "backward", "second_backward", "forward_mode", "second_order"]
Symptom: TypeAlias = Literal["wrong", "error", "accepted", "mutation", "hang"]
Kind: TypeAlias = Literal[
    "value", "shape", "dtype", "gradient", "rejects_valid", "accepts_invalid", "mutation", "crash", "hang"
]


class Sample(msgspec.Struct, kw_only=True):
    """One probe, and what came of it."""

    case: StoredCase
    output: str = "out"  # or the operand whose gradient this is
    result: Operand | None = None
    error: str = ""


class Observation(msgspec.Struct, kw_only=True):
    """What an API does with one class of input, as measured by the probes."""

    topic: str
    behaviour: str
    sample: Sample


class Result(Place, kw_only=True):
    cases: int = 0  # that were checked
    seconds: float = 0
    label: str = ""  # the backend as the user typed it
    like: str | None = None  # the API whose kernel this one shares
    complete: bool = True
    skipped: str = ""  # why it was not run at all
    statuses: dict[str, int] = {}  # the checked cases, by their class in the dialect
    gradients: int = 0  # cases with a derivative checked
    failures: int = 0  # failing cases, however few their causes
    unconfirmed: int = 0  # failures that no fresh process showed again
    refused: dict[str, int] = {}  # acceptable errors, by what was refused
    features: dict[str, int] = {}
    unreached: list[str] = []
    # A sample of the cases that passed: for each feature, a bit mask of those that had it.
    passed: dict[str, Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]] = {}
    observations: list[Observation] = []
    cleared: dict[str, int] = {}  # for the trigger of each known entry, the cases inside it that passed


class Finding(Place, kw_only=True):
    id: str
    kind: Kind
    phase: Phase = msgspec.field(default="forward", name="pass")
    symptom: Symptom = "wrong"
    trigger: list[str]
    when: str = ""  # the trigger in words
    known: bool = False
    reason: str = ""  # why it is known
    link: str = ""
    case: StoredCase
    victim: StoredCase | None = None  # the later case that shows the damage, if the first shows none itself
    features: list[str] = []  # of the minimal case
    missing_check: list[str] = []  # the unsupported input that should have been refused, if that is the cause
    rough: bool = False  # whether triage ran out of calls
    message: str = ""
    output: str = "out"  # or the operand whose gradient is wrong, or that was changed
    expected: Operand | None = None
    actual: Operand | None = None
    wrong: list[int] = []  # flat positions in `actual`, at most the first hundred
    promise: str = ""
    shown: int = 1  # in how many of `runs` it showed
    runs: int = 1
    label: str = ""
    like: str | None = None
    also: list[str] = []  # other forms of the API that fail the same way
    agree: list[str] = []  # APIs of other backends that give the spec's answer for this case
    reproducer: str = ""
    script: str = ""  # the reproducer's text


class Stale(msgspec.Struct, kw_only=True):
    """A known entry whose trigger was run and did not fail."""

    file: str
    api: str
    trigger: list[str]
    passed: int


class Report(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    seed: int = 0
    xcheck: str = ""
    created: str = ""
    complete: bool = True
    seconds: float = 0
    settings: dict[str, Any] = {}
    machine: dict[str, str] = {}
    results: list[Result] = []
    findings: list[Finding] = []
    stale: list[Stale] = []
    timings: list[Timing] = []
