"""What a derived op must say of itself. The modules beside this one draw, measure and shrink the cases of any."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import msgspec

from xcheck.errors import unknown
from xcheck.generate.features import Marks
from xcheck.generate.recipe import Recipe
from xcheck.oracle.flow import Flow
from xcheck.spec.case import COTANGENT, Batch, Case, Inputs, Kind
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.files import SPECS, read_toml
from xcheck.spec.ops import BaseOp
from xcheck.spec.program import Attrs, Program, Role, Step
from xcheck.spec.rng import Rng

BEFORE_AXIS = "before"  # the first part of the label of an axis that comes before the attribute `axis`


class Example(msgspec.Struct, forbid_unknown_fields=True):
    case: dict[str, Any]  # a case file without its op
    out: Any


class ProbeEntry(msgspec.Struct, forbid_unknown_fields=True):
    topic: str
    case: dict[str, Any]
    outcomes: dict[str, Any] = {}  # by name. Without any, the spec's answer is called "accepts".
    output: str = "out"


class Description(msgspec.Struct, forbid_unknown_fields=True):
    formula: str
    meaning: str
    examples: list[Example]
    probes: list[ProbeEntry]


@dataclass(frozen=True)
class Layout:
    """A batch that still lacks its values."""

    attrs: Attrs
    values: dict[str, Shape]  # of one case
    selectors: dict[str, Array]  # stacks of indices, masks and boundaries
    out_shape: Shape
    crowd: int = 1  # about the most terms that meet in one sum, of the result or of a gradient


class DerivedOp(BaseOp, ABC):
    conventions: tuple[str, ...] = ()  # the attributes that say how an API works, and not what it is asked
    choices: Mapping[str, tuple[str, ...]] = {}  # where it allows only some values of an attribute; the default first
    features: tuple[str, ...] = ()  # that its cases can have, beside those of `rates` and those of every op
    rates: Mapping[str, float] = {}  # how often a plan that has one of these features switched on aims at it
    looks_up_rows = False  # whether `indices` name rows of the data, so that it has huge cases
    # The sweep has each form with each edge. Both are features, with spaces between.
    forms: tuple[str, ...] = ("",)
    edges: tuple[str, ...] = ()
    pairs: tuple[str, ...] = ()  # further combinations, which it has once each
    corners: tuple[str, ...] = ()  # and those that it has several times, since the draw still decides much there

    @property
    def reference(self) -> str:
        return self.name

    @cached_property
    def description(self) -> Description:
        return read_toml(SPECS / "derived" / f"{self.name}.toml", Description)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def default(self, name: str) -> Any:
        return self.choices[name][0] if name in self.choices else super().default(name)

    def checked(self, name: str, value: Any) -> Any:
        if name in self.choices and value not in self.choices[name]:
            raise unknown(f"{name} of {self.name}", value, self.choices[name])
        return super().checked(name, value)

    # The definition.

    @abstractmethod
    def roles(self, attrs: Attrs, given: Collection[str], masks: Collection[str]) -> dict[str, Role]:
        """The operands in their order. Of the `given` ones, `masks` hold booleans."""

    @abstractmethod
    def lower(self, batch: Batch) -> Flow:
        """Raises InvalidShapes. An out-of-bounds index has no answer, and only gets an address that does no harm."""

    def program(self, attrs: Attrs, roles: dict[str, Role]) -> Program:
        return Program(roles, (Step("out", self, tuple(roles), attrs),))

    def reduction(self, attrs: Attrs) -> str:
        """How values meet in one cell of the result."""
        return str(attrs.get("reduce", "assign"))

    def objection(self, inputs: Inputs) -> str:
        """Why no API can be asked this, whatever the shapes. Empty if one can."""
        return ""

    def meaning(self, case: Case) -> str:
        reduce = f", with reduce={case.attrs['reduce']}" if "reduce" in case.attrs else ""
        return self.description.formula + reduce

    def respelled(self, case: Case, conventions: Attrs) -> Case | None:
        """The same call to an API with these conventions."""
        return changed(case, case.attrs | conventions)

    # Features.

    def declared(self, batch: Batch) -> list[str]:
        """Those that can be told even if the shapes are invalid."""
        return []

    @abstractmethod
    def marks(self, flow: Flow) -> tuple[list[str], Marks]:
        """Those that every case of a valid batch has, and those that vary."""

    # Drawing and shrinking.

    @abstractmethod
    def draw(self, recipe: Recipe, ranks: tuple[int, ...], cases: int, rng: Rng) -> Layout | None: ...

    def spoiled(self, case: Case) -> Iterator[Case]:
        """Invalid cases, other than those with an operand of another shape or with a bad axis."""
        return iter(())

    @abstractmethod
    def axes(self, case: Case) -> dict[str, tuple[Hashable, ...]]:
        """A label for each axis of the operands. Axes with one label are shortened together."""

    def refits(self, case: Case) -> Iterator[Case]:
        """The ways to make the other operands suit one that has been changed."""
        yield case

    def simpler(self, case: Case) -> Iterator[Case]:
        """Candidates that changing the operands alone does not give. They are refitted too."""
        return iter(())

    def inputs(self, kind: type[Kind], attrs: Attrs, operands: Mapping[str, Array]) -> Kind:
        """Operands that the attributes have no use for are left out."""
        masks = [name for name, array in operands.items() if array.dtype == bool]
        roles = self.roles(attrs, operands, masks)
        kept = {name: operands[name] for name in (*roles, COTANGENT) if name in operands}
        return kind(self.program(attrs, roles), kept)


def op_of(inputs: Inputs) -> DerivedOp:
    return cast(DerivedOp, inputs.program.steps[0].op)


def changed(case: Case, attrs: Attrs | None = None, /, **arrays: Array) -> Case:
    """`case` with other attributes or operands, and with the derivative and the views that still suit it."""
    fresh = op_of(case).inputs(Case, attrs or case.attrs, case.operands | arrays)
    views = {name: view for name, view in case.views.items() if len(fresh.shapes.get(name, ())) > 0}
    wrt = tuple(name for name in case.wrt if name in fresh.operands)
    kept = replace(fresh, derivative=case.derivative, wrt=wrt, views=views, huge=case.huge)
    return kept if wrt else kept.forward_only()


def without_operand(case: Case, name: str) -> Case:
    return changed(replace(case, operands={own: array for own, array in case.operands.items() if own != name}))


def from_the_end(group: str, rank: int) -> tuple[Hashable, ...]:
    """Labels for axes that line up from the right, as in broadcasting."""
    return tuple((group, position) for position in range(-rank, 0))


def axis_of(batch: Batch) -> int:
    """The attribute `axis`, counted from the start."""
    axis, rank = batch.attrs["axis"], len(batch.shapes["data"])
    if not -rank <= axis < rank:
        raise InvalidShapes("invalid_axis", f"axis {axis} is out of range for data of rank {rank}")
    return int(axis % rank)
