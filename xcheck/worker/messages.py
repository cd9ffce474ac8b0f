"""What the controller and a worker say to each other. Each is a plain dict, since the two share no classes."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, Union

from .wire import Packed

Error = tuple[str, str, str]  # the pass, the exception's class and its text
# In place of a pass: the operands could not be built; the device was lost, or the time was up, before this case; the
# function rejected it with `hypothesis.assume`.
OPERANDS_FAILED, SKIPPED, REJECTED = "operands", "skipped", "rejected"
ANY_RESULTS = ("*",)  # in place of their names: whatever is returned, named by position


def in_pack(number: int, name: str) -> str:
    return f"{number}:{name}"


class Setup(TypedDict):
    """The first message to a fork server."""

    adapter: tuple[str, ...]  # its files, which are run in this order in one namespace
    imports: tuple[str, ...]
    sys_path: list[str] | None


class Description(TypedDict):
    """What a fork server has found."""

    version: str
    hooks: list[str]
    functions: list[str]  # that a dialect's `call` may name
    import_starts_driver: bool
    slices_are_views: bool


class Target(TypedDict):
    """The function that a worker runs."""

    call: str
    device: str
    mode: str
    in_place: bool
    keywords: list[str] | None  # to pass it; None means those that it names
    additions: bytes | None  # a pickled dict of functions to add to the adapter
    compile_options: dict[str, Any]
    setup: str | None  # a function of the adapter that changes a setting of the whole process


class Start(TypedDict):
    """The first message to a worker."""

    target: Target
    folder: str
    memory: int | None  # the bytes that it may take beyond the framework's own


class Call(TypedDict):
    # What is passed, by position: an operand, or the items of a key, among which a string is an operand too.
    arguments: tuple[str | tuple[Any, ...], ...]
    keywords: dict[str, Any]  # on offer
    results: tuple[str, ...]  # if there are several, the function returns a tuple
    item: int | None  # if set, only this one of several results is kept
    views: dict[str, str]
    wrt: tuple[str, ...]
    source: str  # of a function named `program`, to be called in place of the API's
    written: tuple[str, ...]  # the operands that it writes to. They are outputs too.
    compile_options: dict[str, Any]  # beyond the target's
    mapped: dict[str, int]  # for vmap, the axis of each operand that is mapped over
    spread: dict[str, tuple[int, int, list[int]]]  # of a huge operand: an axis, its length, and the rows that are sent
    parts: list[Call]  # the calls that a pack compiles together. The pack knows a part's `data` as `0:data`.


class RunRequest(TypedDict):
    job: Literal["run"]
    call: Call
    cases: int
    operands: dict[str, Packed]  # stacks; the cotangent and the tangents too
    derivative: str | None
    repeats: int  # how often to run each case, looking for an answer that differs
    bands: bool  # whether the operands lie between guard bands
    widened: bool  # whether floats are passed as float64
    seconds: float  # after which no further case is begun
    memory: int  # the bytes that a huge case may touch


class Group(TypedDict):
    """The cases of a run whose outcomes can be stacked."""

    rows: list[int]
    outputs: dict[str, Packed]  # by `pass/output`
    error: Error | None
    mutated: tuple[str, ...]


class TimingRequest(TypedDict):
    job: Literal["timing"]
    target: Target
    call: Call
    operands: dict[str, tuple[str, tuple[int, ...], str]]  # dtype, shape and file
    passes: dict[str, int]  # the bytes that each pass moves
    threads: int
    first_only: bool


class Times(TypedDict, total=False):
    """Seconds for one pass: `error` alone, `first` alone, or all the others."""

    error: str
    first: float
    call: float
    load: float
    reference: float
    copy: float


class NamesRequest(TypedDict):
    job: Literal["devices", "device_name", "libraries"]


class ScriptRequest(TypedDict):
    """Its answer is the name of the exception that ended the script, or an empty string."""

    job: Literal["script"]
    text: str
    poison: bool  # whether fresh memory is filled, as the script's own guard does


Request = Union[RunRequest, TimingRequest, NamesRequest, ScriptRequest]


class Reply(TypedDict, total=False):
    answer: Any
    last: bool  # this process should run no more
    fatal: str  # why no process can do what was asked
    lacks_device: bool  # that is why
