"""Source text for reproducers: functions quoted from a file, and arrays as literals."""

import ast
import base64
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from xcheck.spec.casefile import in_plain_numpy, period_of, to_lists
from xcheck.spec.dtypes import Array

_MOST_LISTED = 64


class _Unannotate(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.copy_location(ast.Assign([node.target], node.value), node) if node.value else node


@cache
def statements_of(files: tuple[Path, ...]) -> list[ast.stmt]:
    """Of files that are run in one namespace. What a later one defines again is left out, unless that builds on it."""
    statements: list[ast.stmt] = []
    for path in files:
        module = _Unannotate().visit(ast.parse(path.read_bytes()))
        own = [one for one in module.body[ast.get_docstring(module) is not None :] if not _is_for_types(one)]
        replaced = set[str]().union(*(_defined(one) for one in own if isinstance(one, ast.FunctionDef | ast.Assign)))
        replaced.difference_update(*(_used(one) for one in own if not isinstance(one, ast.FunctionDef)))
        statements = [
            one for one in statements if not isinstance(one, ast.FunctionDef) or one.name not in replaced
        ] + own
    return statements


def _is_for_types(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _used(statement: ast.AST) -> set[str]:
    names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return names - {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}


def defines(files: tuple[Path, ...], name: str) -> bool:
    return any(name in _defined(statement) for statement in statements_of(files))


def quote(files: tuple[Path, ...], names: Iterable[str]) -> list[str]:
    """The statements that these names need, with those that set things up, in their order."""
    statements = statements_of(files)
    needed = set(names)
    while True:
        chosen = [one for one in statements if not _defined(one) or _defined(one) & needed]
        if (used := needed.union(*map(_used, chosen))) == needed:
            return [ast.unparse(statement) for statement in chosen]
        needed = used


def literal(array: Array) -> str:
    """An expression that needs only `np`, or `base64` and `zlib` too. A narrow float is given as float32."""
    array = in_plain_numpy(array)
    dtype, flat = repr(array.dtype.name), array.ravel()
    if not array.size:
        return f"np.zeros({array.shape}, {dtype})"
    if array.size <= _MOST_LISTED:
        return f"np.array({_listed(to_lists(array))}, {dtype})"
    if period := period_of(array):
        return f"np.resize({literal(flat[:period])}, {array.shape})"
    if flat.dtype.kind != "b" and np.array_equal(np.arange(array.size), flat):
        return f"np.arange({array.size}).astype({dtype}).reshape({array.shape})"
    packed = base64.b64encode(zlib.compress(flat.tobytes(), 1)).decode()  # a higher level can take a minute
    return f"np.frombuffer(zlib.decompress(base64.b64decode({packed!r})), {dtype}).reshape({array.shape}).copy()"


def plain_values(array: Array) -> str | None:
    """As a Python list, if it is short and no framework could round it on the way in."""
    if not 0 < array.size <= _MOST_LISTED or array.dtype.kind == "c":
        return None
    values = in_plain_numpy(array).astype(np.float64)
    is_plain = np.all(np.abs(values) <= 256) and np.array_equal(values.astype(np.float16), values)
    return _listed(to_lists(array)) if is_plain else None


def _listed(values: object) -> str:
    if isinstance(values, list):
        return f"[{', '.join(map(_listed, values))}]"
    if isinstance(values, str):
        return (
            f"complex({values!r})" if values.endswith("j") else values.replace("nan", "np.nan").replace("inf", "np.inf")
        )
    return repr(values)
