"""Dialect files: a framework's APIs, what each promises, and how to install it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from xcheck.derived.catalogue import find_op
from xcheck.derived.op import DerivedOp
from xcheck.generate.sizes import NamedShapes
from xcheck.generate.space import RANKS, EmptyTuples, FixedData, variants_of
from xcheck.oracle.comparison import Allowance
from xcheck.oracle.flow import Behaviour
from xcheck.programs.program import PROGRAM_OP, ProgramOp
from xcheck.programs.source import Language
from xcheck.spec.dtypes import INDEX_DTYPES, VALUE_DTYPES
from xcheck.spec.ops import Op
from xcheck.spec.program import Attrs

FLAT = "flat"  # axis=None, which TOML cannot write
_ANY_KEY = ":key"  # ends the name of a subscript with any key, where the bare name has only arrays of indices

Mode: TypeAlias = Literal["eager", "compiled", "vmap"]
Positive: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Rank: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=8)]


class _Table(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Scoped(_Table, kw_only=True):
    """Something that holds only for some releases, device kinds or modes. Unset means all."""

    versions: str = ""
    devices: list[str] | None = None
    modes: list[Mode] | None = None

    def __post_init__(self) -> None:
        SpecifierSet(self.versions)

    def applies(self, version: str | None, device: str, mode: Mode | None = None) -> bool:
        return (
            (version is None or in_range(version, self.versions))
            and (self.devices is None or device_kind(device) in self.devices)
            and (self.modes is None or mode is None or mode in self.modes)
        )


class Install(Scoped, kw_only=True):
    requirements: list[str]  # `{version}` stands for the release
    python: str = ""
    needs: str = ""  # what the system must have, which pip cannot install


class Pace(_Table, kw_only=True):
    """How to spend a budget in one mode, given what a call and a compilation cost."""

    cases: Positive = 2000  # the default budget of an API
    patience: Annotated[float, msgspec.Meta(gt=0)] = 1  # CPU seconds after which a small batch is suspected to hang
    min_cases_per_batch: Positive = 1
    max_cases_per_batch: Positive = 32
    batches_per_shape: Positive = 1
    shapes_per_signature: Positive = 1  # a signature is the attributes, dtypes, ranks and kind of derivative
    pack: Positive = 1  # how many programs, or shapes of one op, are compiled together
    gradient_share: Share = 0.4  # of programs
    dynamic_share: Share = 0.3  # of programs, where shapes can be dynamic
    triage_calls: Positive = 400  # the most calls for shrinking a failure, for its trigger, and for refusals in a row
    all_probes: bool = True  # whether a campaign also runs the probes that only the differences need

    @property
    def shapes_are_cheap(self) -> bool:
        return self.shapes_per_signature == self.batches_per_shape == 1


class Stage(_Table, kw_only=True):
    """Part of a compiler. With its `options`, the adapter's `compiled` stops after it."""

    name: str
    options: dict[str, Any] = {}


class Spellings(Scoped, kw_only=True):
    """How the steps of a program are written. A later table that applies changes what earlier ones say."""

    steps: dict[str, str] = {}
    mutable: bool | None = None  # whether a write changes an array in place
    dynamic: bool | None = None  # whether the adapter's `compiled` takes the keyword `dynamic`


class Rule(Scoped, kw_only=True):
    """A departure from the spec."""

    source: str
    apis: tuple[str, ...] = ("*",)
    excluding: tuple[str, ...] = ()  # of those APIs; an overload whose own docs promise more, say
    when: list[str] = []
    then: Literal["raises", "unspecified", "unsupported", "inexpressible"] | None = None
    negative: Behaviour | None = None
    outside: Behaviour | None = None
    allow: list[Allowance] = []


class Api(Scoped, kw_only=True):
    name: str
    call: str = ""  # the adapter's function. Programs have none.
    op: str
    source: str  # where its promise is written
    like: str | None = None  # the API whose kernel this one shares, and whose entry and rules it starts from
    attrs: dict[str, Any] | list[dict[str, Any]] = {}
    dtypes: list[str] | None = None  # those that the docs promise
    index_dtypes: list[str] | None = None
    insists: list[Literal["dtype", "index_dtype"]] = []  # for which even a clean "not implemented" is a finding
    ranks: list[Rank] = msgspec.field(default_factory=lambda: list(RANKS))
    index_ranks: list[Rank] | None = None
    empty_tuples: EmptyTuples = "none"
    data: FixedData | None = None
    requires: list[str] = []
    in_place: bool = False
    timed: bool = True  # False if the adapter's function does more than the API, which `bench` would count
    effort: Annotated[float, msgspec.Meta(gt=0)] = 1  # scales the default budget, where its calls cost less or more
    gradients: list[Literal["data", "updates", "weights"]] | None = None
    compile_options: dict[str, Any] = {}  # keywords for the adapter's `compiled`
    pace: dict[Mode, Pace] = {}  # in place of the dialect's
    setup: str | None = None  # the adapter's function that changes a setting of the process, before the first call


class Idioms(_Table, kw_only=True):
    """How the framework's users write what a reproducer does. For what is left out, the adapter's function is used."""

    tensor: str = ""  # of {values}, a list or a NumPy array, with this {dtype}
    to_numpy: str = ""  # of {x}
    track: str = ""  # a statement that asks for the gradient of {x}
    record: str = ""  # a `with` line, inside which `out` is computed
    backward: str = ""  # a statement that sends `cotangent` back from `out`
    gradient: str = ""  # of {x}


class DialectFile(_Table, kw_only=True):
    module: str = ""  # whose presence shows that an interpreter has the framework; several are separated by spaces
    version: str = ""
    apis: list[dict[str, Any]] = []
    extends: str | None = None
    adapters: list[str] = []  # built-in files that are run after those of the dialect that it extends
    api_prefix: str = ""  # in place of the first part of the names that it inherits
    converts: bool = False  # whether each call is exported to a model, which is then run
    installs: list[Install] = []
    no_install: str = ""  # what to do instead, if there are no installs
    prefixes: list[str] = []  # other spellings of the first part of an API's name
    dtypes: list[str] = msgspec.field(default_factory=lambda: list(VALUE_DTYPES))  # those that a tensor can hold
    index_dtypes: list[str] = msgspec.field(default_factory=lambda: list(INDEX_DTYPES))
    float8: list[str] = []  # further dtypes that it can hold, for a check that asks for them
    views: list[str] = []
    not_implemented: list[str] = []  # parts of the messages with which it cleanly refuses a dtype
    pace: dict[Mode, Pace] = msgspec.field(default_factory=lambda: {"eager": Pace()})
    stages: list[Stage] = []  # of the compiler, in their order
    spellings: list[Spellings] = []
    script: Idioms = msgspec.field(default_factory=Idioms)
    rules: list[Rule] = []


@dataclass(frozen=True)
class Dialect:
    name: str
    adapter: Path
    folder: Path  # that the paths of ops are relative to
    file: DialectFile
    apis: dict[str, Api]
    inherited: tuple[Path, ...] = ()  # the files that are run before the adapter
    bases: tuple[str, ...] = ()  # the dialects that it extends, the nearest first
    installed_as: str = ""  # the one of them whose environment it shares
    named: NamedShapes = field(default_factory=NamedShapes)  # to which a check narrows its one API

    def op_of(self, api: Api) -> Op | DerivedOp | ProgramOp:
        return PROGRAM_OP if api.op == PROGRAM_OP.name else find_op(api.op, self.folder)

    def pace_of(self, api: Api, mode: Mode) -> Pace:
        return api.pace.get(mode) or self.file.pace[mode]

    def language(self, version: str, device: str, mode: Mode) -> Language:
        steps, mutable, dynamic = dict[str, str](), False, False
        for table in self.file.spellings:
            if table.applies(version, device, "compiled" if self.file.converts else mode):
                steps |= table.steps
                mutable = mutable if table.mutable is None else table.mutable
                dynamic = dynamic if table.dynamic is None else table.dynamic
        return Language(
            steps, mutable, dynamic and mode == "compiled", returns_writes=self.file.converts or not mutable
        )

    def variants_of(self, api: Api) -> list[Attrs]:
        tables = api.attrs if isinstance(api.attrs, list) else [api.attrs]
        choices = [{name: _choices(name, values) for name, values in table.items()} for table in tables]
        return [variant for table in choices for variant in variants_of(self.op_of(api), table)]

    def rules_of(self, api: Api) -> list[Rule]:
        def named(patterns: tuple[str, ...]) -> bool:
            return any(fnmatchcase(name, glob) for name in (api.name, api.like or api.name) for glob in patterns)

        return [rule for rule in self.file.rules if named(rule.apis) and not named(rule.excluding)]

    def find(self, name: str) -> list[Api]:
        """The APIs that a user may mean: by full name, with another prefix, or with the prefix left out."""
        prefix, _, rest = name.partition(".")
        tails = {name, rest} if prefix in (self.name, *self.file.prefixes) else {name}
        names = {name, name + _ANY_KEY}
        tails |= {tail + _ANY_KEY for tail in tails}
        return [api for api in self.apis.values() if api.name in names or api.name.partition(".")[2] in tails]


def _choices(name: str, values: Any) -> list[Any]:
    listed = values if isinstance(values, list) else [values]
    return [None if name == "axis" and value == FLAT else value for value in listed]


def device_kind(device: str) -> str:
    return device.partition(":")[0]


def in_range(version: str, specifier: str) -> bool:
    """A pre-release or a local build counts as its release; a version that cannot be read counts as the newest."""
    try:
        release = Version(version).base_version
    except InvalidVersion:
        release = "999999"
    return SpecifierSet(specifier).contains(release)
