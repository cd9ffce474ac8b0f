"""Dialect files: a framework's APIs, what each promises, and how to install it."""

import importlib.util
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from xcheck.derived.catalogue import find_op
from xcheck.derived.op import DerivedOp
from xcheck.errors import UsageError, unknown
from xcheck.generate.sizes import NamedShapes
from xcheck.generate.space import RANKS, EmptyTuples, FixedData, variants_of
from xcheck.oracle.comparison import Allowance
from xcheck.oracle.flow import Behaviour
from xcheck.programs.program import PROGRAM_OP, ProgramOp
from xcheck.programs.source import Language, check_spellings
from xcheck.spec.case import VIEWS
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import FLOAT8, INDEX_DTYPES, VALUE_DTYPES
from xcheck.spec.files import SPECS, blaming, read_toml
from xcheck.spec.ops import Op
from xcheck.spec.program import Attrs

ENTRY_POINT_GROUP = "xcheck.backends"
ADAPTERS = Path(__file__).resolve().parents[1] / "worker" / "adapters"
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


class _DialectFile(_Table, kw_only=True):
    module: str  # whose presence shows that an interpreter has the framework; several are separated by spaces
    version: str
    apis: list[dict[str, Any]]
    extends: str | None = None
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
    rules: list[Rule] = []


@dataclass(frozen=True)
class Dialect:
    name: str
    adapter: Path
    folder: Path  # that the paths of ops are relative to
    file: _DialectFile
    apis: dict[str, Api]
    named: NamedShapes = field(default_factory=NamedShapes)  # to which a check narrows its one API

    def op_of(self, api: Api) -> Op | DerivedOp | ProgramOp:
        return PROGRAM_OP if api.op == PROGRAM_OP.name else find_op(api.op, self.folder)

    def pace_of(self, api: Api, mode: Mode) -> Pace:
        return api.pace.get(mode) or self.file.pace[mode]

    def language(self, version: str, device: str, mode: Mode) -> Language:
        steps, mutable, dynamic = dict[str, str](), False, False
        for table in self.file.spellings:
            if table.applies(version, device, mode):
                steps |= table.steps
                mutable = mutable if table.mutable is None else table.mutable
                dynamic = dynamic if table.dynamic is None else table.dynamic
        return Language(steps, mutable, dynamic and mode == "compiled")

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


def _built_in_names() -> list[str]:
    return sorted(path.stem for path in (SPECS / "dialects").glob("*.toml"))


@cache
def dialect_names() -> list[str]:
    return list(dict.fromkeys([*_built_in_names(), *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


@cache
def load_dialect(name: str) -> Dialect:
    if name not in dialect_names():
        raise unknown("backend", name, dialect_names())
    if (path := SPECS / "dialects" / f"{name}.toml").is_file():
        return read_dialect(name, path, ADAPTERS / f"{name.replace('-', '_')}.py")
    package = entry_points(group=ENTRY_POINT_GROUP)[name].module
    with blaming(f"the entry point of backend {name!r}"):
        try:
            spec = importlib.util.find_spec(package)  # finds it without importing it, and with it a framework
        except ImportError:
            spec = None
        if spec is None or not spec.submodule_search_locations:
            raise UsageError(f"{package} must be a package that holds dialect.toml and adapter.py")
    folder = Path(next(iter(spec.submodule_search_locations)))
    return read_dialect(name, folder / "dialect.toml", folder / "adapter.py")


def read_dialect(name: str, path: Path, adapter: Path) -> Dialect:
    fields = read_toml(path, dict[str, Any])
    tables: dict[str, dict[str, Any]] = {}
    with blaming(path):
        file = msgspec.convert(fields, _DialectFile)
        if file.extends is not None:
            file = _extended(name, file, set(fields))
        dialect = Dialect(name, adapter, path.parent, file, {})
        _check_names("dtype", file.dtypes, VALUE_DTYPES)
        _check_names("float8 dtype", file.float8, FLOAT8)
        _check_names("index dtype", file.index_dtypes, INDEX_DTYPES)
        _check_names("view", file.views, VIEWS)
        for spellings in file.spellings:
            check_spellings(spellings.steps)
        for table in file.apis:
            with blaming(table.get("name", "an API without a name")):
                if "like" in table:
                    _check_names("earlier API", [table["like"]], list(tables))
                    table = tables[table["like"]] | table
                api = msgspec.convert(table, Api)
                _check_api(dialect, api)
            tables[api.name], dialect.apis[api.name] = table, api
        for rule in file.rules:
            Condition.parse(rule.when)
            for pattern in rule.apis + rule.excluding:
                if not any(fnmatchcase(api, pattern) for api in dialect.apis):
                    raise unknown("API in a rule", pattern, dialect.apis)
    return dialect


def _extended(name: str, file: _DialectFile, given: set[str]) -> _DialectFile:
    """The listed APIs start from the base's entries, and its rules and other settings hold unless they are set here."""
    _check_names("built-in dialect to extend", [str(file.extends)], [one for one in _built_in_names() if one != name])
    base = load_dialect(str(file.extends))
    names = [table.get("name", "") for table in file.apis]
    _check_names(f"API of {base.name}", names, list(base.apis))
    apis = []
    for table in file.apis:
        inherited = msgspec.to_builtins(base.apis[table["name"]])
        del inherited["empty_tuples"]  # whether they can be spelled depends on the adapter
        apis.append({key: value for key, value in inherited.items() if key != "like" or value in names} | table)
    rules = [
        msgspec.structs.replace(rule, apis=covered, excluding=())
        for rule in base.file.rules
        if (covered := tuple(one for one in names if rule in base.rules_of(base.apis[one])))
    ]
    # These ask more of an adapter than it may have been written for.
    paces = {mode: msgspec.structs.replace(one, pack=1) for mode, one in base.file.pace.items() if mode != "vmap"}
    changes = {"pace": paces, "stages": []} | {key: getattr(file, key) for key in given}
    return msgspec.structs.replace(base.file, **changes | {"apis": apis, "rules": rules + file.rules})


def _check_api(dialect: Dialect, api: Api) -> None:
    if api.name in dialect.apis:
        raise UsageError("listed twice")
    _check_names("dtype", api.dtypes or [], VALUE_DTYPES)
    _check_names("index dtype", api.index_dtypes or [], INDEX_DTYPES)
    Condition.parse(api.requires)
    op = dialect.op_of(api)
    if (op is PROGRAM_OP) == bool(api.call):
        raise UsageError("programs take no call" if api.call else "it needs a call: the name of the adapter's function")
    if api.empty_tuples != "none" and not (isinstance(op, Op) and op.formula.tupled):
        raise UsageError(f"empty_tuples needs an op whose indices are tuples, not {api.op}")
    if not dialect.variants_of(api) or not api.ranks:
        raise UsageError("attrs and ranks leave nothing to call")


def _check_names(what: str, names: list[str], choices: tuple[str, ...] | list[str]) -> None:
    for name in names:
        if name not in choices:
            raise unknown(what, name, choices)
