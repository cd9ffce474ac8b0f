"""What a campaign leaves behind. These structures are report.json, format 1."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from xcheck.spec.casefile import Operand, StoredCase

FORMAT = 1

Phase: TypeAlias = Literal["forward", "backward", "second_backward", "forward_mode", "second_order"]
# From the worst to the mildest.
Symptom: TypeAlias = Literal["wrong", "mutation", "missing", "accepted", "hang", "error", "refused_dtype"]
Kind: TypeAlias = Literal[
    "value",
    "shape",
    "dtype",
    "gradient",
    "rejects_valid",
    "accepts_invalid",
    "mutation",
    "stray_write",
    "crash",
    "hang",
]
Severity: TypeAlias = Literal["silent", "memory", "crash", "error"]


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


class KnownExample(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A minimal case and what went wrong there, as a known entry holds it. One of the last three fields is set."""

    api: str | None = None  # unset means the entry's first
    mode: str | None = None  # unset means any
    phase: Phase = msgspec.field(default="forward", name="pass")
    case: dict[str, Any]  # a stored case without its op
    victim: dict[str, Any] | None = None
    actual: dict[str, Any] | None = None  # each output of the pass: its values, or a digest if there are many
    error: str | None = None  # the message, in which * stands for any text
    shows: Literal["crash", "hang", "race", "garbage"] | None = None


class Place(msgspec.Struct, kw_only=True):
    """Where something was run."""

    backend: str
    version: str
    device: str
    mode: str
    api: str
    op: str


class Searched(Place, kw_only=True):
    """What was searched: a native API, or a user's function under one test."""

    label: str = ""  # the backend as the user typed it
    like: str | None = None  # the API whose kernel this one shares
    test: str = ""  # the pytest test that called `check`
    where: dict[str, str] = {}  # what that call pinned to one value


class Result(Searched, kw_only=True):
    cases: int = 0  # that were checked
    programs: int = 0  # the distinct ones among them: by their lines, ranks, dtypes and derivative
    seconds: float = 0
    complete: bool = True
    skipped: str = ""  # why it was not run at all
    shortfall: str = ""  # what a pass would have to rest on, and was not checked
    statuses: dict[str, int] = {}  # the checked cases, by their class in the dialect
    gradients: int = 0  # cases with a derivative checked
    failures: int = 0  # failing cases, however few their causes
    unconfirmed: int = 0  # failures that no fresh process showed again
    refused: dict[str, int] = {}  # acceptable errors, by what was refused
    unconverted: dict[str, int] = {}  # cases that the exporter refused, by its message
    features: dict[str, int] = {}
    unreached: list[str] = []
    # A sample of the cases that passed: for each feature, a bit mask of those that had it.
    passed: dict[str, Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]] = {}
    observations: list[Observation] = []
    on_cpu: list[Observation] = []  # the same probes there, if this is another device
    cleared: dict[str, int] = {}  # for the trigger of each known entry, the cases inside it that passed


class Finding(Searched, kw_only=True):
    id: str
    kind: Kind
    phase: Phase = msgspec.field(default="forward", name="pass")
    symptom: Symptom = "wrong"
    severity: Severity = "error"  # always worked out from the other fields, which older reports have too
    trigger: list[str]
    when: str = ""  # the trigger in words
    known: bool = False
    reason: str = ""  # why it is known
    link: str = ""
    releases: list[str] = []  # in which it is known to occur
    case: StoredCase
    program: list[str] = []  # the lines that the case runs, in Python's notation
    stage: str = ""  # the first part of the compiler that gets it wrong, if that can be told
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
    confirmed: bool = True  # whether a fresh process showed it again. If not, `runs` counts the search's cases.
    flaky: bool = False  # whether it needs luck to show
    damages_memory: bool = False
    example: KnownExample | None = None  # for a baseline
    also: list[str] = []  # other APIs, or overloads of this one, that fail for the same cause
    duplicates: list["Finding"] = []  # the other ways in which this cause showed, without their scripts
    agree: list[str] = []  # APIs of other backends that give the spec's answer for this case
    reproducer: str = ""
    script: str = ""  # the reproducer's text

    def __post_init__(self) -> None:
        shows = self.example and self.example.shows
        is_steady_crash = self.crashes and not self.flaky
        if self.symptom in ("error", "refused_dtype"):
            self.severity = "error"
        elif self.kind == "stray_write" or shows == "garbage" or (self.damages_memory and not is_steady_crash):
            self.severity = "memory"
        else:
            self.severity = "crash" if self.crashes or self.symptom == "hang" else "silent"

    @property
    def crashes(self) -> bool:
        """In a backward pass too, where its kind is `gradient`."""
        return self.kind == "crash" or (self.kind, self.symptom, self.actual) == ("gradient", "wrong", None)


def with_duplicates(findings: list[Finding]) -> list[Finding]:
    return [one for finding in findings for one in (finding, *finding.duplicates)]


class Stale(msgspec.Struct, kw_only=True):
    """A known entry whose trigger was run and did not fail."""

    file: str
    api: str
    trigger: list[str]
    passed: int


class Timing(Place, kw_only=True):
    """One pass of one workload, at one size. Times are seconds per call."""

    workload: str
    size: str
    phase: Literal["forward", "backward"] = msgspec.field(name="pass")
    skipped: str = ""  # why there is no time: the result was wrong, or the call was refused
    median: float = 0
    low: float = 0  # the quartiles of the samples
    high: float = 0
    samples: list[float] = []  # one for each round, and each from a process of its own
    gigabytes_per_second: float = 0
    copy_share: float = 0  # of the bandwidth of a plain copy on the same device
    compile_seconds: float = 0  # what the first call in a process took beyond a later one
    threads: int = 0
    label: str = ""
    wrong: bool = False  # whether it was skipped for a wrong result
    known: bool = False  # whether a known bug explains that
    in_place: bool = False
    digest: str = ""  # of the case, so that only like is compared with like
    load: float = 1  # wall-clock time over own time while it was sampled: 1 on an idle machine
    reference: list[float] = []  # beside each sample, the time of a fixed task that uses no framework


class Report(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    seed: int = 0
    xcheck: str = ""
    created: str = ""
    complete: bool = True
    seconds: float = 0
    settings: dict[str, Any] = {}
    machine: dict[str, str] = {}
    devices: dict[str, str] = {}  # what each really is, by `BACKEND on DEVICE`, where the adapter can tell
    results: list[Result] = []
    findings: list[Finding] = []
    stale: list[Stale] = []
    timings: list[Timing] = []
