"""The steps that a program can have."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, cast

from xcheck.errors import UsageError
from xcheck.spec.key import key_text
from xcheck.spec.program import Attrs, Step

OP_NAME = "program"
REDUCTIONS = ("assign", "add", "max", "min")
Group: TypeAlias = Literal["read", "write", "move", "arithmetic", "source"]
# An argument is text: the name of an array, a number, or a length such as `x.shape[0]`.
LENGTH = re.compile(r"(\w+)\.shape\[(-?\d+)\]")


class Unfit(UsageError):
    """A step does not fit its arguments, or eager frameworks give it no one meaning."""


@dataclass(frozen=True, eq=False)
class StepKind:
    """Its parameters are `x` (an array), `i` (indices), `m` (a mask), `v` and `y` (values) and `c` (a number)."""

    name: str
    group: Group
    parameters: str
    defaults: Attrs = field(default_factory=dict)
    syntax: str = ""  # how it is written, unless it is a call
    takes_number: bool = False  # for its last parameter
    in_place: bool = False
    out_of_place: str = ""  # the step that gives the same as a new array
    reference: str = OP_NAME


_ALONG: Attrs = {"axis": 0}
_REDUCING: Attrs = {"reduce": "assign"}
_OUT_OF_PLACE = [
    StepKind("subscript", "read", "x", {"key": ()}, "{x}[{key}]"),
    StepKind("take", "read", "xi", _ALONG),
    StepKind("take_along_axis", "read", "xi", _ALONG),
    StepKind("index_put", "write", "xiv", _REDUCING),
    StepKind("scatter", "write", "xiv", _ALONG | _REDUCING),
    StepKind("put_along_axis", "write", "xiv", _ALONG | _REDUCING),
    StepKind("masked_fill", "write", "xmc"),
    StepKind("where", "arithmetic", "mxy"),
    StepKind("transpose", "move", "x"),
    StepKind("reshape", "move", "x", {"shape": ()}),
    StepKind("expand", "move", "x", {"shape": ()}),
    StepKind("flip", "move", "x", _ALONG),
    StepKind("roll", "move", "x", {"shift": 1} | _ALONG),
    StepKind("copy", "move", "x"),
    StepKind("concatenate", "move", "xy", _ALONG),
    StepKind("cast", "arithmetic", "x", {"dtype": "float32"}),
    StepKind("sum", "arithmetic", "x", _ALONG),
    StepKind("add", "arithmetic", "xy", syntax="{x} + {y}", takes_number=True),
    StepKind("subtract", "arithmetic", "xy", syntax="{x} - {y}", takes_number=True),
    StepKind("multiply", "arithmetic", "xy", syntax="{x} * {y}", takes_number=True),
    StepKind("remainder", "arithmetic", "xc", syntax="{x} % {c}"),
    StepKind("greater", "arithmetic", "xc", syntax="{x} > {c}"),
    StepKind("arange", "source", "c"),
    StepKind("full_like", "source", "xc"),
    StepKind("array", "source", "", {"values": [], "dtype": "int64"}),
]
_IN_PLACE = [
    StepKind("assign", "write", "xv", {"key": ()}, "{x}[{key}] = {v}", True, True),
    StepKind("add_at", "write", "xv", {"key": ()}, "{x}[{key}] += {v}", True, True),
    StepKind("add_", "arithmetic", "xy", {}, "{x} += {y}", True, True, "add"),
    StepKind("multiply_", "arithmetic", "xy", {}, "{x} *= {y}", True, True, "multiply"),
    *(
        replace(kind, name=f"{kind.name}_", in_place=True, out_of_place=kind.name)
        for kind in _OUT_OF_PLACE
        if kind.group == "write"
    ),
]
KINDS = {kind.name: kind for kind in (*_OUT_OF_PLACE, *_IN_PLACE)}


def make_step(name: str, result: str, *arguments: str, **attrs: object) -> Step:
    """The result of a step that works in place is its target."""
    kind = KINDS[name]
    return Step(arguments[0] if kind.in_place else result, kind, arguments, kind.defaults | attrs)


def kind_of(step: Step) -> StepKind:
    return cast(StepKind, step.op)


def arguments_of(step: Step) -> dict[str, str]:
    """By parameter."""
    return dict(zip(kind_of(step).parameters, step.arguments, strict=True))


def indices_of(step: Step) -> list[str]:
    """The index arrays, as an argument or in the key."""
    return [step.arguments[1]] if "i" in kind_of(step).parameters else _in_key(step)


def arrays_of(step: Step) -> list[str]:
    """Each use of an array whose elements the step needs."""
    return [*filter(str.isidentifier, step.arguments), *_in_key(step)]


def _in_key(step: Step) -> list[str]:
    return [item for item in step.attrs["key"] if isinstance(item, str)] if "key" in step.attrs else []


def names_in(step: Step) -> Iterator[str]:
    """Also those of which it needs only a length."""
    yield from arrays_of(step)
    for text in (*step.arguments, *step.attrs.get("shape", ())):
        if length := LENGTH.fullmatch(text):
            yield length[1]


def with_arguments(step: Step, change: Callable[[str], str]) -> Step:
    """`change` is given each argument, each name in the key and each length of a shape."""
    attrs = dict(step.attrs)
    for name in attrs.keys() & {"key", "shape"}:
        attrs[name] = tuple(change(item) if isinstance(item, str) else item for item in attrs[name])
    return make_step(step.op.name, step.result, *map(change, step.arguments), **attrs)


def variant_of(step: Step) -> str:
    """What a dialect spells the step under, such as `index_put_:add`, `subscript:array` or `add:number`."""
    if step.attrs.get("reduce", "assign") != "assign":
        return f"{step.op.name}:{step.attrs['reduce']}"
    if kind_of(step).takes_number and "key" not in step.attrs and not step.arguments[-1].isidentifier():
        return f"{step.op.name}:number"
    return f"{step.op.name}:array" if "key" in step.attrs and indices_of(step) else step.op.name


def variants_of(kind: StepKind) -> list[str]:
    suffixes = REDUCTIONS[1:] if "reduce" in kind.defaults else ["number"] * kind.takes_number
    suffixes = ["array"] if "key" in kind.defaults else suffixes
    return [kind.name, *(f"{kind.name}:{suffix}" for suffix in suffixes)]


def fields_of(step: Step) -> dict[str, str]:
    """Its arguments and attributes as Python."""
    fields = arguments_of(step) | {name: str(value) for name, value in step.attrs.items()}
    if "key" in step.attrs:
        fields["key"] = key_text(step.attrs["key"])
    if "shape" in step.attrs:
        fields["shape"] = f"[{', '.join(step.attrs['shape'])}]"
    return fields
