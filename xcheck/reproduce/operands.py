"""The lines of a reproducer that make a case's operands, as the worker makes them."""

from dataclasses import dataclass
from typing import Any

from xcheck.backends.dialect import Idioms
from xcheck.execute.runner import Runner
from xcheck.reproduce.source import literal, plain_values
from xcheck.spec.case import Case
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.key import key_text
from xcheck.worker.calls import POISON
from xcheck.worker.functions import operands_of
from xcheck.worker.messages import Call
from xcheck.worker.operands import placement
from xcheck.worker.views import VIEWS
from xcheck.worker.wire import NARROW


@dataclass(frozen=True)
class _Expression:
    """Stands in for a tensor, and spells out the slices that are taken of it."""

    text: str

    def __getitem__(self, key: Any) -> "_Expression":
        return _Expression(f"{self.text}[{key_text(key if isinstance(key, tuple) else (key,))}]")

    def __repr__(self) -> str:
        return self.text


def operand_lines(case: Case, runner: Runner, idioms: Idioms, bands: bool = False) -> list[str]:
    """With `bands`, and for a huge operand, `NAME_memory` holds what lies around it."""
    device, lines = runner.unit.device, []
    if device != "cpu":
        poison = f"np.full({POISON.size}, {POISON[0]!s}, 'float32')"
        lines.append(f"to_tensor({poison}, {device!r})  # memory that is used again is not zero")
    call = runner.subject.call(case.batch)
    for name, stack in runner.subject.inputs(case.batch).items():
        lines += _operand(name, stack[0, ...], call, runner, idioms, bands)
    return lines


def reading(tensor: str, call: Call) -> str:
    """An expression for a tensor's values. Of a huge one, those of the planted rows."""
    rows = {length: rows for _, length, rows in call["spread"].values()}
    return f"planted_rows({tensor}, to_numpy, {rows})" if rows else f"to_numpy({tensor})"


def _operand(name: str, array: Array, call: Call, runner: Runner, idioms: Idioms, bands: bool) -> list[str]:
    unit, adapter, dtype = runner.unit, runner.host.info, DTYPE_OF[array.dtype].name
    way = placement(adapter["hooks"], adapter["slices_are_views"], unit.device, unit.mode, dtype)
    memory = f"{name}_memory"

    def converted(text: str, shared: bool = False) -> str:
        tensor = f"share({text})" if shared and way == "share" else f"to_tensor({text}, {unit.device!r})"
        if dtype not in NARROW:
            return tensor
        return f"to_bfloat16({tensor})" if dtype == "bfloat16" else f"to_float8({tensor}, {dtype!r})"

    if spread := call["spread"].get(name):
        values, tensor = literal(array), converted(f"{memory}.array", shared=True)
        if dtype in NARROW and "reinterpret" in adapter["hooks"]:
            values = f"to_numpy(reinterpret({converted(values)}, {NARROW[dtype]!r}))"
            tensor = f"reinterpret(to_tensor({memory}.array, {unit.device!r}), {dtype!r})"
        return [f"{memory} = Spread({values}, *{spread})", f"{name} = {tensor}"]
    is_guarded = bool(bands and way and array.size)

    def placed(own: Array) -> _Expression:
        text = literal(own)
        if is_guarded and way == "slice":
            return _Expression(f"{memory}.as_view({text}, lambda flat: {converted('flat')}, to_numpy)")
        if is_guarded:
            return _Expression(converted(f"{memory}.holding({text})", shared=True))
        if idioms.tensor and unit.device == "cpu" and dtype not in NARROW:
            return _Expression(idioms.tensor.format(values=plain_values(own) or text, dtype=dtype))
        return _Expression(converted(text))

    is_written = name in (operands_of(call)[:1] if unit.api.in_place else call["written"])
    lines = [f"{memory} = Guarded(is_written={is_written})"] * is_guarded
    if name not in call["views"]:
        return [*lines, f"{name} = {placed(array)}"]
    make, helpers = VIEWS[call["views"][name]]
    calls = [lambda *given, helper=helper: f"{helper}({', '.join(map(repr, given))})" for helper in helpers]
    return [*lines, f"{name} = {make(array, placed, *calls)}"]
