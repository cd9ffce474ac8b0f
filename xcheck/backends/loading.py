"""Finding and reading dialects: built in, in a package or in a folder, and each on top of the one that it extends."""

import ast
import importlib.util
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import msgspec

from xcheck.backends.dialect import Api, Dialect, DialectFile, Idioms, Rule
from xcheck.errors import UsageError, unknown
from xcheck.programs.program import PROGRAM_OP
from xcheck.programs.source import check_spellings
from xcheck.spec.case import VIEWS
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import FLOAT8, INDEX_DTYPES, VALUE_DTYPES
from xcheck.spec.files import SPECS, blaming, read_toml
from xcheck.spec.ops import Op
from xcheck.worker.adapter import REQUIRED

ENTRY_POINT_GROUP = "xcheck.backends"
ADAPTERS = Path(__file__).resolve().parents[1] / "worker" / "adapters"
_DIALECTS, _BASES = SPECS / "dialects", SPECS / "dialects" / "bases"
_NOT_CHECKED_AGAIN = Rule(
    source="a model is exported for valid shapes and indices, and nothing promises that it checks them again",
    when=["invalid|outside_index"],
    then="inexpressible",
)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.toml"))


@cache
def dialect_names() -> list[str]:
    return list(dict.fromkeys([*_names_in(_DIALECTS), *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


@cache
def load_dialect(name: str) -> Dialect:
    if name not in dialect_names():
        if Path(name, "dialect.toml").is_file():
            raise UsageError(f"unknown backend {name!r}. For the folder, write ./{name}")
        raise unknown("backend", name, dialect_names())
    if name in _names_in(_DIALECTS):
        return _built_in(name)
    package = entry_points(group=ENTRY_POINT_GROUP)[name].module
    with blaming(f"the entry point of backend {name!r}"):
        try:
            spec = importlib.util.find_spec(package)  # finds it without importing it, and with it a framework
        except ImportError:
            spec = None
        if spec is None or not spec.submodule_search_locations:
            raise UsageError(f"{package} must be a package that holds dialect.toml and adapter.py")
    return folder_dialect(Path(next(iter(spec.submodule_search_locations))), name)


@cache
def _built_in(name: str) -> Dialect:
    folder = _DIALECTS if name in _names_in(_DIALECTS) else _BASES
    return read_dialect(name, folder / f"{name}.toml", None)


def folder_dialect(folder: Path, name: str = "") -> Dialect:
    if not (folder / "dialect.toml").is_file():
        raise UsageError(f"{folder} is not a backend: a folder that holds dialect.toml, and perhaps adapter.py")
    folder = folder.resolve()
    return read_dialect(name or folder.name, folder / "dialect.toml", folder / "adapter.py")


def read_dialect(name: str, path: Path, adapter: Path | None) -> Dialect:
    """A built-in dialect has no `adapter` beside it."""
    fields = read_toml(path, dict[str, Any])
    with blaming(path):
        file = msgspec.convert(fields, DialectFile)
        _check_names("built-in adapter", file.adapters, [_stem(one) for one in sorted(ADAPTERS.rglob("[!_]*.py"))])
        files = [ADAPTERS / f"{one}.py" for one in file.adapters or [name] * (adapter is None)]
        if file.extends is None:
            for key in sorted({"module", "version", "apis"} - fields.keys()):
                raise UsageError(f"a dialect that extends no other needs `{key}`")
            files += filter(None, [adapter])
            dialect = Dialect(name, files[-1], path.parent, file, {}, tuple(files[:-1]))
        else:
            dialect = _extending(name, path, file, set(fields), files, adapter)
        _add_apis(dialect)
    return dialect


def _stem(adapter: Path) -> str:
    return adapter.relative_to(ADAPTERS).with_suffix("").as_posix()


def _extending(
    name: str, path: Path, file: DialectFile, given: set[str], files: list[Path], adapter: Path | None
) -> Dialect:
    choices = [one for one in (*_names_in(_DIALECTS), *_names_in(_BASES)) if adapter or one != name]
    _check_names("built-in dialect to extend", [str(file.extends)], choices)
    base = _built_in(str(file.extends))
    own = [adapter] if adapter and adapter.is_file() else []
    stands_alone = "apis" in given and bool(own) and set(REQUIRED) <= _defined_in(own[0])
    files = [*files, *own] if stands_alone else [*base.inherited, base.adapter, *files, *own]
    merged = _merged(base, file, given, stands_alone)
    installed_as = "" if "installs" in given else base.installed_as or base.name
    return Dialect(name, files[-1], path.parent, merged, {}, tuple(files[:-1]), (base.name, *base.bases), installed_as)


def _defined_in(adapter: Path) -> set[str]:
    try:
        module = ast.parse(adapter.read_bytes())
    except SyntaxError:  # its worker will say so
        return set()
    names = {node.name for node in ast.walk(module) if isinstance(node, ast.FunctionDef)}
    names |= {node.asname or node.name for node in ast.walk(module) if isinstance(node, ast.alias)}
    return names | {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}


def _merged(base: Dialect, file: DialectFile, given: set[str], stands_alone: bool) -> DialectFile:
    """The base's APIs, or those that are listed, with its rules and its other settings unless they are set here."""
    tables = file.apis if "apis" in given else [{"name": name} for name in base.apis]
    names = [table.get("name", "") for table in tables]
    _check_names(f"API of {base.name}", names, list(base.apis))
    starts_converting = file.converts and not base.file.converts

    def renamed(name: str) -> str:
        return f"{file.api_prefix}.{name.partition('.')[2]}" if file.api_prefix else name

    apis = []
    for table in tables:
        api = msgspec.to_builtins(base.apis[table["name"]])
        api["like"] = renamed(api["like"]) if api["like"] in names else None
        if stands_alone or starts_converting:
            del api["empty_tuples"]  # whether they can be spelled depends on the adapter
        if starts_converting:
            api |= {"devices": ["cpu"], "pace": {}, "timed": False}
        apis.append(
            {key: one for key, one in api.items() if (key, one) != ("like", None)}
            | table
            | {"name": renamed(table["name"])}
        )
    rules = [
        msgspec.structs.replace(rule, apis=tuple(map(renamed, covered)), excluding=())
        for rule in base.file.rules
        if (covered := [one for one in names if rule in base.rules_of(base.apis[one])])
    ]
    changes: dict[str, Any] = {}
    if stands_alone:  # these ask more of an adapter than it may have been written for
        paces = {mode: msgspec.structs.replace(one, pack=1) for mode, one in base.file.pace.items() if mode != "vmap"}
        changes = {"pace": paces, "stages": [], "converts": False, "script": Idioms()}
    if starts_converting:
        changes = {"views": [], "float8": [], "stages": []}
        rules = [_NOT_CHECKED_AGAIN, *map(_without_checks, rules)]
    changes |= {key: getattr(file, key) for key in given}
    return msgspec.structs.replace(base.file, **changes | {"apis": apis, "rules": rules + file.rules})


def _without_checks(rule: Rule) -> Rule:
    """What the source must refuse, or leaves open, a model need not treat in the same way."""
    return msgspec.structs.replace(rule, then="inexpressible") if rule.then in ("raises", "unspecified") else rule


def _add_apis(dialect: Dialect) -> None:
    file, tables = dialect.file, dict[str, dict[str, Any]]()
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
