"""Replacing a script's calls to the adapter with what they do for these arguments, as a person would write it.

This only tidies. A call that it cannot replace stays as it is, and the result is run before anyone sees it.
"""

import ast
import copy
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_COMPARISONS: dict[type, Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
}
_UNKNOWN = object()


def inlined(script: str, definitions: Sequence[ast.stmt], expressions: Mapping[str, str]) -> str:
    """`definitions` are the adapter's statements, and a later one wins. Names in `expressions` are replaced by them."""
    module = ast.parse(script)
    taken = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    _Substitution({name: ast.parse(text, mode="eval").body for name, text in expressions.items()}).visit(module)
    module.body = _without_aliases(_Inliner(definitions, taken).visit(module).body)
    tidied = ast.unparse(ast.fix_missing_locations(module))
    try:
        compile(tidied, "reproducer.py", "exec")
    except SyntaxError:  # an adapter may hold any Python, and no finding may be lost to that
        return script
    return tidied


def _without_aliases(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Drops the `out = data` of a function that works in place, and the name of a cotangent that is used once."""
    for position, statement in enumerate(statements):
        rest = statements[position + 1 :]
        match statement:
            case ast.Assign([ast.Name(name)], value) if not _uses(name, rest, ast.Store):
                if isinstance(value, ast.Name) or (name == "cotangent" and _uses(name, rest) == 1):
                    rest = [_Substitution({name: value}).visit(one) for one in rest]
                    return statements[:position] + _without_aliases(rest)
    return statements


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return copy.deepcopy(self.values.get(node.id, node)) if isinstance(node.ctx, ast.Load) else node


def _constant(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return _UNKNOWN


def _uses(name: str, statements: Sequence[ast.AST], context: type = ast.Load) -> int:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return sum(isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, context) for node in nodes)


def _is_cheap(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or _constant(node) is not _UNKNOWN


class _Folder(ast.NodeTransformer):
    """Works out what depends only on constants and on the adapter's tables."""

    def __init__(self, tables: Mapping[str, ast.Dict]) -> None:
        self.tables = tables

    def block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        """Without the branches that are not taken, and without the names of constants."""
        done: list[ast.stmt] = []
        waiting = list(statements)
        while waiting:
            match statement := self.visit(waiting.pop(0)):
                case ast.If(test, body, otherwise) if _constant(test) is not _UNKNOWN:
                    waiting[:0] = body if _constant(test) else otherwise
                case ast.Try(body, [], [], last) if isinstance(body[-1], ast.Return) and body[-1].value:
                    result = ast.Assign([ast.Name("result", ast.Store())], body[-1].value)
                    waiting[:0] = [*body[:-1], result, *last, ast.Return(ast.Name("result", ast.Load()))]
                case ast.Try(body, [], [], last):
                    waiting[:0] = [*body, *last]
                case ast.Assign([ast.Name(name)], value) if _constant(value) is not _UNKNOWN:
                    waiting = [_Substitution({name: value}).visit(one) for one in waiting]
                case ast.Return():
                    return [*done, statement]
                case _:
                    done.append(statement)
        return done

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = [_constant(node.left), *map(_constant, node.comparators)]
        if len(sides) == 2 and _UNKNOWN not in sides and type(node.ops[0]) in _COMPARISONS:
            return ast.Constant(bool(_COMPARISONS[type(node.ops[0])](*sides)))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        return node if (test := _constant(node.test)) is _UNKNOWN else node.body if test else node.orelse

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        first = _constant(node.values[0])
        return node.values[0] if first is not _UNKNOWN and bool(first) == isinstance(node.op, ast.Or) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        self.generic_visit(node)
        parts = [_constant(one.value if isinstance(one, ast.FormattedValue) else one) for one in node.values]
        return ast.Constant("".join(parts)) if all(isinstance(part, str) for part in parts) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Subscript) and ast.unparse(node.slice.value) == "np.s_":
            node.slice = node.slice.slice
        elif isinstance(node.slice, ast.Tuple):
            node.slice = ast.Tuple(list(map(_as_item, node.slice.elts)), ast.Load())
        else:
            node.slice = _as_item(node.slice)
        return self._looked_up(node.value, node.slice, None) or node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = [one for argument in node.args for one in _unpacked(argument)]
        node.keywords = [one for keyword in node.keywords for one in _named(keyword)]
        match node:
            case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name))]):
                return ast.Attribute(owner, name, ast.Load())
            case ast.Call(ast.Attribute(table, "get"), [key, default]):
                return self._looked_up(table, key, default) or node
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "replace"), [ast.Constant(old), ast.Constant(new)]):
                return ast.Constant(text.replace(str(old), str(new)))
        return node

    def _looked_up(self, table: ast.expr, key: ast.expr, default: ast.expr | None) -> ast.expr | None:
        table = self.tables.get(table.id, table) if isinstance(table, ast.Name) else table
        if not isinstance(table, ast.Dict) or _constant(key) is _UNKNOWN:
            return None
        for own, value in reversed(list(zip(table.keys, table.values, strict=True))):
            if own is None and (found := self._looked_up(value, key, None)):
                return found
            if own is not None and _constant(own) == _constant(key):
                return copy.deepcopy(value)
        return default


def _as_item(node: ast.expr) -> ast.expr:
    """As it is written between square brackets."""
    match node:
        case ast.Name("Ellipsis"):
            return ast.Constant(...)
        case ast.Call(ast.Name("slice"), [_, _, _] as bounds):
            return ast.Slice(*(None if ast.unparse(one) == "None" else one for one in bounds))
    return node


def _unpacked(argument: ast.expr) -> list[ast.expr]:
    match argument:
        case ast.Starred(ast.Tuple(items) | ast.List(items)):
            return items
    return [argument]


def _named(keyword: ast.keyword) -> list[ast.keyword]:
    match keyword:
        case ast.keyword(None, ast.Dict(keys, values)) if all(isinstance(key, ast.Constant) for key in keys):
            return [ast.keyword(_constant(key), value) for key, value in zip(keys, values, strict=True) if key]
    return [keyword]


def _bound(function: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr] | None:
    """The call's arguments by the names of the parameters, or None if that takes running it."""
    signature = function.args
    if any(isinstance(one, ast.Starred) for one in call.args) or any(one.arg is None for one in call.keywords):
        return None
    names = [one.arg for one in signature.args]
    values = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    values |= {one.arg: value for one, value in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if value}
    values |= dict(zip(names, call.args, strict=False)) | {str(one.arg): one.value for one in call.keywords}
    if signature.vararg:
        values[signature.vararg.arg] = ast.Tuple(call.args[len(names) :], ast.Load())
    return None if signature.kwarg else values


def _constant_tables(definitions: Sequence[ast.stmt]) -> dict[str, ast.Dict]:
    subscripts = [node for one in definitions for node in ast.walk(one) if isinstance(node, ast.Subscript)]
    changed = {ast.unparse(node.value) for node in subscripts if not isinstance(node.ctx, ast.Load)}
    values = {ast.unparse(one.targets[0]): one.value for one in definitions if isinstance(one, ast.Assign)}
    return {name: table for name, table in values.items() if isinstance(table, ast.Dict) and name not in changed}


class _Inliner(ast.NodeTransformer):
    def __init__(self, definitions: Sequence[ast.stmt], taken: set[str]) -> None:
        self.functions = {one.name: one for one in definitions if isinstance(one, ast.FunctionDef)}
        self.folder = _Folder(_constant_tables(definitions))
        self.taken = taken  # names that the script assigns, which a function's own variables must not overwrite

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match self._body_for(node):
            case [ast.Return(ast.expr() as value)]:
                return self._expression(value)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        body = self._body_for(node.value)
        if body is None or any(map(_returns, body)):
            return node
        return self._statements(body)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        target = ast.unparse(node.targets[0])
        match self._body_for(node.value, may_assign=target):
            case [*first, ast.Return(ast.expr() as value)] if not any(map(_returns, first)):
                if ast.unparse(value) == "result":
                    _rename(first, "result", target)
                is_assigned = ast.unparse(value) in (target, "result")
                return self._statements(first if is_assigned else [*first, ast.Assign(node.targets, value)])
        return node

    def _expression(self, node: ast.expr) -> ast.AST:
        return self.folder.visit(self.visit(node))  # type: ignore[no-any-return]

    def _statements(self, body: list[ast.stmt]) -> list[ast.stmt]:
        module = self.folder.visit(self.visit(ast.Module(body, [])))
        return list(module.body)

    def _body_for(self, call: ast.expr, may_assign: str = "") -> list[ast.stmt] | None:
        """What the adapter's function does with these arguments, if that can stand in the script."""
        if not isinstance(call, ast.Call) or not (function := self.functions.get(ast.unparse(call.func))):
            return None
        if function.decorator_list or (values := _bound(function, call)) is None:
            return None
        body = copy.deepcopy(function.body[ast.get_docstring(function) is not None :])
        if any(isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Global) for one in body for node in ast.walk(one)):
            return None
        constants = {name: value for name, value in values.items() if _constant(value) is not _UNKNOWN}
        starts: list[ast.stmt] = [ast.Assign([ast.Name(name, ast.Store())], one) for name, one in constants.items()]
        body = self.folder.block([*starts, *_with_own_names(body, constants)])
        match body:
            case [*first, ast.Assign([ast.Name(name)], value), ast.Return() as last] if _uses(name, [last]) == 1:
                body = [*first, _Substitution({name: value}).visit(last)]
        others = {name: value for name, value in values.items() if name not in constants}
        is_repeated = any(_uses(name, body) > 1 and not _is_cheap(value) for name, value in others.items())
        if is_repeated or any(_uses(name, body, ast.Store) for name in {*others, *self.taken - {may_assign}}):
            return None
        if any(_uses(function.name, [one]) for one in body):
            return None
        return self.folder.block([_Substitution(others).visit(one) for one in body])


def _with_own_names(body: list[ast.stmt], parameters: Mapping[str, ast.expr]) -> list[ast.stmt]:
    """A parameter that the function assigns again gets another name from there on."""
    for position, statement in enumerate(body):
        match statement:
            case ast.Assign([ast.Name(name) as target]) if name in parameters:
                _rename([target, *body[position + 1 :]], name, f"own_{name}")
    return body


def _rename(nodes: Sequence[ast.AST], old: str, new: str) -> None:
    for node in (node for one in nodes for node in ast.walk(one)):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new


def _returns(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(statement))
