"""A program of several steps, and its lines."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from xcheck.programs.steps import OP_NAME, arrays_of, fields_of, kind_of, names_in
from xcheck.spec.dtypes import Shape
from xcheck.spec.ops import BaseOp
from xcheck.spec.program import Attrs, Program, Step

_ALWAYS_WRITTEN = ("dtype", "shape", "shift")


class ProgramOp(BaseOp):
    """What a dialect's entry for programs names as its op."""

    name = reference = OP_NAME
    attributes = ()


PROGRAM_OP = ProgramOp()


@dataclass(frozen=True, eq=False)
class StepProgram(Program):
    returned: tuple[str, ...] = ()
    dynamic: bool = False  # whether a compiler is told that the lengths may change
    compiled_for: dict[str, Shape] = field(default_factory=dict)  # the operands' shapes in an earlier call

    @cached_property
    def results(self) -> tuple[str, ...]:
        """A program that returns nothing writes to an operand."""
        return self.returned or (*(one.result for one in self.steps if one.result in self.roles), *self.roles)[:1]

    @cached_property
    def attrs(self) -> Attrs:
        shapes = {name: list(shape) for name, shape in self.compiled_for.items()}
        return {name: value for name, value in (("dynamic", self.dynamic), ("compiled_for", shapes)) if value}

    @cached_property
    def text(self) -> list[str]:
        """A `return` is left out where it would name just the results that nothing else uses."""
        is_implied = self.returned == unused_results(self.steps)
        return [*map(line_of, self.steps), *([] if is_implied else [f"return {', '.join(self.returned)}".strip()])]

    def lines(self, defaults: Attrs) -> list[str]:
        return self.text


def unused_results(steps: Iterable[Step]) -> tuple[str, ...]:
    """The new arrays that no step reads after the last write to them."""
    unused: dict[str, bool] = {}
    for step in steps:
        unused |= {name: False for name in arrays_of(step) if name in unused}
        if step.result in unused or not kind_of(step).in_place:
            unused[step.result] = True
    return tuple(name for name, is_unused in unused.items() if is_unused)


def operands_of(steps: Iterable[Step]) -> list[str]:
    """The names that are used before any step defines them."""
    defined, operands = set[str](), dict[str, None]()
    for step in steps:
        operands |= dict.fromkeys(name for name in names_in(step) if name not in defined)
        defined.add(step.result)
    return list(operands)


def line_of(step: Step) -> str:
    kind, fields = kind_of(step), fields_of(step)
    if kind.syntax:
        text = kind.syntax.format(**fields)
    else:
        positional = [*step.arguments, *([fields["values"]] if "values" in fields else [])]
        keywords = [
            f"{name}={value!r}" if isinstance(value, str) else f"{name}={fields[name]}"
            for name, value in step.attrs.items()
            if name in _ALWAYS_WRITTEN or (name != "values" and value != kind.defaults[name])
        ]
        text = f"{kind.name}({', '.join(positional + keywords)})"
    return text if kind.in_place else f"{step.result} = {text}"
