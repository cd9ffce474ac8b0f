"""What a case asks to be computed: named operands, and steps that turn them into results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

Attrs: TypeAlias = dict[str, Any]
# The items between a subscript's brackets. A string among them is the name of an operand.
Key: TypeAlias = tuple[Any, ...]
Role: TypeAlias = Literal["values", "indices", "mask", "offsets"]
DEFAULT_DTYPES: dict[Role, str] = {"values": "float32", "indices": "int64", "mask": "bool", "offsets": "int64"}


class Operation(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def reference(self) -> str:
        """What a stored case names it by."""


class Step(NamedTuple):
    """`result = op(*arguments, **attrs)`. An argument is an operand or an earlier result."""

    result: str
    op: Operation
    arguments: tuple[str, ...]
    attrs: Attrs
    notation: str = ""  # the line in Python, if that is not a call


@dataclass(frozen=True, eq=False)
class Program:
    roles: dict[str, Role]  # of the operands, in the order in which they are passed
    steps: tuple[Step, ...]
    key: Key | None = None  # of a subscript

    @cached_property
    def arguments(self) -> tuple[str | Key, ...]:
        """What an API's function is given. A key comes after the data, in place of the operands that it names."""
        if self.key is None:
            return tuple(self.roles)
        data, *others = self.having("values")
        return data, self.key, *others

    @cached_property
    def results(self) -> tuple[str, ...]:
        """Each step's result is returned and checked. Only a program with one result is differentiated."""
        return tuple(step.result for step in self.steps)

    @cached_property
    def attrs(self) -> Attrs:
        return {name: value for step in self.steps for name, value in step.attrs.items()}

    @property
    def text(self) -> list[str]:
        """The lines to store. An op's name and its attributes say all of a program of one call."""
        return []

    def having(self, *roles: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own in roles]

    def lines(self, defaults: Attrs) -> list[str]:
        """In Python's notation, without the attributes that have their default."""
        lines = []
        for step in self.steps:
            keywords = [f"{name}={value!r}" for name, value in step.attrs.items() if defaults.get(name, ...) != value]
            lines.append(step.notation or f"{step.result} = {step.op.name}({', '.join([*step.arguments, *keywords])})")
        return lines
