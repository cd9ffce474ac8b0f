"""Reading a stored program. Its text is parsed into steps, and never run."""

import ast
import math
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from xcheck.errors import UsageError, unknown
from xcheck.programs.program import StepProgram, operands_of, unused_results
from xcheck.programs.state import MAX_ELEMENTS
from xcheck.programs.steps import KINDS, LENGTH, REDUCTIONS, StepKind, arguments_of, indices_of, kind_of, make_step
from xcheck.spec.case import COTANGENT, Case
from xcheck.spec.casefile import MAX_RANK, Operand, StoredCase, array_from_lists, load_inputs
from xcheck.spec.dtypes import DTYPES, FLOATS, INDEX_DTYPES, Shape
from xcheck.spec.files import blaming
from xcheck.spec.key import holds_booleans, parse_key
from xcheck.spec.program import Role, Step

MAX_STEPS = 64
_LONGEST_TEXT = 10_000
PROGRAM_DTYPES = (*FLOATS, "int64", "int32")
_OPERATORS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Mod: "remainder"}
_IN_PLACE_OPERATORS = {ast.Add: "add_", ast.Mult: "multiply_"}
_CALLS = [name for name, kind in KINDS.items() if not kind.syntax]


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    dynamic: bool = False
    compiled_for: dict[str, Shape] = {}


def load_case(stored: StoredCase, folder: Path) -> Case:
    """The steps are not run yet, so they may not fit the operands."""
    text = stored.program if isinstance(stored.program, str) else "\n".join(stored.program)
    steps, returned = parse(text)
    with blaming("attrs"):
        settings = msgspec.convert(stored.attrs or {}, _Settings)
    if stored.views or stored.derivative not in (None, "backward"):
        raise UsageError("a program takes no views, and no derivative but 'backward'")
    written = stored.operands()
    roles = {name: _role_of(name, steps, written.get(name)) for name in operands_of(steps)}
    if settings.compiled_for and (not settings.dynamic or settings.compiled_for.keys() != roles.keys()):
        raise UsageError("compiled_for needs dynamic, and a shape for each operand")
    if any(min(shape, default=1) < 1 or math.prod(shape) > MAX_ELEMENTS for shape in settings.compiled_for.values()):
        raise UsageError(f"a shape of compiled_for must have 1 to {MAX_ELEMENTS:,} elements")
    if not roles:
        raise UsageError("a program needs at least one operand")
    program = StepProgram(roles, steps, None, returned, settings.dynamic, settings.compiled_for)
    case = load_inputs(Case, program, stored, folder)
    for name, role in roles.items():
        allowed = {"values": PROGRAM_DTYPES, "mask": ("bool",)}.get(role, ("int64", "int32"))
        if case.operands[name].dtype.name not in allowed:
            raise unknown(f"dtype of {name}", case.operands[name].dtype.name, allowed)
    return case


def _role_of(name: str, steps: tuple[Step, ...], written: Operand | None) -> Role:
    """An operand holds indices if a step takes it, or what is made of it, for them. Its dtype may say otherwise."""
    wanted: dict[str, Role] = {}
    for step in reversed(steps):
        wanted |= dict.fromkeys(indices_of(step), "indices")
        if step.result in wanted and step.op.name not in ("greater", "cast", "arange", "array"):
            given = arguments_of(step)
            wanted |= {given[one]: wanted[step.result] for one in "xvy" if one in given}
        wanted |= {one: "mask" for parameter, one in arguments_of(step).items() if parameter == "m"}
    if written is None:
        return "values"
    if written.dtype == "bool" or (written.dtype is None and holds_booleans(written.repeat or written.values)):
        return "mask"
    return wanted.get(name, "values") if written.dtype in (None, *INDEX_DTYPES) else "values"


def parse(text: str) -> tuple[tuple[Step, ...], tuple[str, ...]]:
    """The steps, and the names that are returned. A nested expression becomes a step of its own."""
    if len(text) > _LONGEST_TEXT:
        raise UsageError(f"the program is past the limit of {_LONGEST_TEXT:,} characters")
    lines = [line.strip() for line in text.splitlines()]
    try:
        module = ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"the program is not Python: {error}") from None
    parser = _Parser({node.id for node in ast.walk(module) if isinstance(node, ast.Name)})
    returned = None
    for statement in module.body:
        with blaming(f"line {statement.lineno} of the program, {lines[statement.lineno - 1]!r:.60}"):
            if returned is not None:
                raise UsageError("it comes after the return")
            try:
                returned = parser.statement(statement)
            except RecursionError:
                raise UsageError("it is nested too deeply") from None
    steps = tuple(parser.steps)
    if not steps:
        raise UsageError("the program has no step")
    returned = unused_results(steps) if returned is None else returned
    known = [*operands_of(steps), *(step.result for step in steps)]
    for name in returned:
        if name not in known:
            raise unknown("name to return", name, known)
    return steps, returned


class _Parser:
    def __init__(self, names: set[str]) -> None:
        self.steps: list[Step] = []
        self.temporaries = (name for number in count(1) if (name := f"part{number}") not in names)

    def statement(self, node: ast.stmt) -> tuple[str, ...] | None:
        """What is returned, if this is the `return`."""
        match node:
            case ast.Return(value=ast.Tuple(elts=values)):
                return tuple(dict.fromkeys(map(self.array, values)))
            case ast.Return(value=value):
                return () if value is None else (self.array(value),)
            case ast.Assign(targets=[ast.Name() as target], value=value):
                self.expression(value, _name(target))
            case ast.Assign(targets=[ast.Subscript() as target], value=value):
                self.add("assign", "", [target.value, value], key=self.key(target.slice))
            case ast.AugAssign(target=ast.Subscript() as target, op=ast.Add(), value=value):
                self.add("add_at", "", [target.value, value], key=self.key(target.slice))
            case ast.AugAssign(target=ast.Name() as target, op=op, value=value) if type(op) in _IN_PLACE_OPERATORS:
                self.add(_IN_PLACE_OPERATORS[type(op)], "", [target, value])
            case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if name.endswith("_"):
                self.call(name, call, "")
            case _:
                raise UsageError("a line is `name = ...`, `name[key] = ...`, a += or *=, an in-place call or `return`")
        return None

    def expression(self, node: ast.expr, result: str) -> None:
        match node:
            case ast.Subscript(value=value, slice=key):
                self.add("subscript", result, [value], key=self.key(key))
            case ast.BinOp(left=left, op=ast.Add() | ast.Mult() as op, right=right) if _number(left) is not None:
                self.add(_OPERATORS[type(op)], result, [right, left])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                self.add(_OPERATORS[type(op)], result, [left, right])
            case ast.Compare(left=left, ops=[ast.Gt()], comparators=[right]):
                self.add("greater", result, [left, right])
            case ast.Call(func=ast.Name(id=name)) if not name.endswith("_"):
                self.call(name, node, result)
            case ast.List():
                self.add("array", result, [], **_constant(_literal(node), None))
            case _:
                calls = ", ".join(_CALLS)
                raise UsageError(f"{ast.unparse(node):.40} is no step. There are subscripts, + - * % >, and: {calls}")

    def call(self, name: str, node: ast.Call, result: str) -> None:
        if name not in _CALLS:
            raise unknown("step", name, _CALLS)
        kind = KINDS[name]
        arguments, rest = node.args[: len(kind.parameters)], node.args[len(kind.parameters) :]
        if len(arguments) < len(kind.parameters) or len(rest) > len(kind.defaults):
            raise UsageError(f"it is written {name}({', '.join([*kind.parameters, *kind.defaults])})")
        given = dict(zip(kind.defaults, rest, strict=False)) | {str(one.arg): one.value for one in node.keywords}
        attrs = {key: _attribute(kind, key, value) for key, value in given.items()}
        if name == "array":
            attrs = _constant(attrs.get("values"), attrs.get("dtype"))
        self.add(name, result, arguments, **attrs)

    def add(self, name: str, result: str, nodes: list[ast.expr], **attrs: Any) -> None:
        kind, arguments = KINDS[name], []
        for parameter, node in zip(kind.parameters, nodes, strict=True):
            number = _number(node)
            if parameter == "c" and number is None:
                raise UsageError(f"{ast.unparse(node):.40} must be a number, or a length such as x.shape[0]")
            is_number = parameter == "c" or (kind.takes_number and parameter != "x")
            arguments.append(number if is_number and number is not None else self.array(node))
        step = make_step(name, result, *arguments, **attrs)
        earlier = {*operands_of([*self.steps, step]), *(one.result for one in self.steps)}
        if not kind_of(step).in_place and result in earlier:
            raise UsageError(f"{result} names an array already. Give the result a new name.")
        if len(self.steps) == MAX_STEPS:
            raise UsageError(f"the program is past the limit of {MAX_STEPS} steps")
        self.steps.append(step)

    def array(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return _name(node)
        self.expression(node, name := next(self.temporaries))
        return name

    def key(self, node: ast.expr) -> tuple[Any, ...]:
        def item(one: ast.expr) -> Any:
            is_basic = isinstance(one, ast.Slice | ast.Constant | ast.UnaryOp)
            return parse_key(ast.unparse(one))[0] if is_basic else self.array(one)

        key = tuple(map(item, node.elts if isinstance(node, ast.Tuple) else [node]))
        if any(isinstance(one, slice) and one.step == 0 for one in key):
            raise UsageError("a slice cannot have the step 0")
        return key


def _name(node: ast.Name) -> str:
    if node.id == COTANGENT or node.id.startswith("_") or not node.id.isascii():
        raise UsageError(f"{node.id!r} cannot name an array")
    return node.id


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise UsageError(f"{ast.unparse(node):.40} must be written out") from None


def _number(node: ast.expr) -> str | None:
    """A number or a length, as the text of an argument."""
    text = ast.unparse(node)
    match node:
        case ast.Constant(value=value) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=value)):
            if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 2**63:
                return str(int(float(text))) if float(text).is_integer() else text
        case ast.Subscript(value=ast.Attribute(value=ast.Name() as array)) if LENGTH.fullmatch(text):
            return text if _name(array) else None
    return None


def _attribute(kind: StepKind, name: str, node: ast.expr) -> Any:
    if name not in kind.defaults:
        raise unknown(f"attribute of {kind.name}", name, kind.defaults)
    if name == "shape":
        lengths = tuple(map(_number, node.elts if isinstance(node, ast.Tuple | ast.List) else [node]))
        if None in lengths or len(lengths) > MAX_RANK:
            raise UsageError(f"a shape is at most {MAX_RANK} numbers or lengths, as in [x.shape[0], -1]")
        return lengths
    value = _literal(node)
    choices = {"reduce": REDUCTIONS, "dtype": (*PROGRAM_DTYPES, *["bool"] * (kind.name == "array"))}.get(name)
    if choices is not None and value not in choices:
        raise unknown(name, value, choices)
    if name in ("axis", "shift") and (type(value) is not int or abs(value) >= 2**31):
        raise UsageError(f"{name} must be an integer, not {value!r:.40}")
    return value


def _constant(values: Any, dtype: str | None) -> dict[str, Any]:
    """Without a dtype, whole numbers are int64, as in NumPy."""
    numbers = array_from_lists(values, DTYPES["bool" if holds_booleans(values) else "float64"])
    if not all(map(math.isfinite, numbers.flat)):
        raise UsageError("a constant must be finite")
    dtype = dtype or ("bool" if numbers.dtype == bool else "float32" if "." in repr(values) else "int64")
    return {"values": array_from_lists(numbers.tolist(), DTYPES[dtype]).tolist(), "dtype": dtype}
