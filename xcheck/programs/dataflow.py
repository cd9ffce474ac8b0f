"""Which arrays of a program share memory or an origin, and the features that follow from that."""

from collections import Counter
from typing import Literal, TypeAlias

from xcheck.programs.steps import Unfit, arguments_of, arrays_of, indices_of, kind_of
from xcheck.spec.program import Step

# With "maybe", it is up to the framework whether the array is a view.
View: TypeAlias = Literal["contiguous", "strided", "expanded", "maybe"]
# Frameworks keep the arguments of these for the backward pass.
_KEEP_ARGUMENTS = ("take_along_axis", "scatter", "put_along_axis", "multiply")


class Dataflow:
    """Follows the steps in their order."""

    def __init__(self) -> None:
        self.features: set[str] = set()
        self.written: set[str] = set()  # the operands whose memory is written to
        self._operands: set[str] = set()
        self._memory: dict[str, str] = {}  # by array, the one whose memory it is
        self._family: dict[str, str] = {}  # the same, if every reshape were a view
        self._origins: dict[str, frozenset[str]] = {}  # by memory, the arrays that its values were computed from
        self._layouts: dict[str, str] = {}  # of the views that are not contiguous
        self._sources: dict[str, str] = {}  # for an array that owes nothing to an operand, the feature that says so
        self._overwritten: set[str] = set()  # through another name
        self._maybe_overwritten: set[str] = set()
        self._kept: set[str] = set()  # memory
        self._uses: Counter[str] = Counter()  # since the last write
        self._writes = 0

    def add_operand(self, name: str) -> None:
        self._operands.add(name)
        self._add(name, frozenset())

    def is_operand_memory(self, name: str) -> bool:
        """If so, its layout is the same in every framework."""
        return self._memory[name] in self._operands

    def origins_of(self, name: str) -> frozenset[str]:
        """The arrays that a gradient could flow back to."""
        return self._origins[self._memory[name]]

    def shares(self, name: str, other: str) -> bool:
        return self._memory[name] == self._memory[other]

    def may_share(self, name: str, other: str) -> bool:
        """Whether it is up to the framework if these two share memory."""
        return self._family[name] == self._family[other] and not self.shares(name, other)

    def _check_readable(self, name: str) -> None:
        if name in self._maybe_overwritten:
            raise Unfit(f"whether a write changes {name} depends on whether a reshape is a view")

    def _use(self, name: str) -> None:
        self._check_readable(name)
        self._uses[name] += 1
        if self._uses[name] > 1:
            self.features.add("reused_array")
        if name in self._overwritten:
            self.features.add("write_through_view")

    def finish(self, returned: tuple[str, ...]) -> None:
        for name in returned:
            self._use(name)
        for name in self._operands:
            self._check_readable(name)
            if name in self._overwritten:
                self.features.add("write_through_view")

    def follow(self, step: Step, view: View | None) -> None:
        kind, arrays, target = kind_of(step), arrays_of(step), arguments_of(step).get("x", "")
        for name in arrays if kind.group != "source" else ():
            self._use(name)
        self._name_features(step)
        passes_values = kind.group != "source" and kind.name != "greater"
        carried = tuple(name for one, name in arguments_of(step).items() if one in "xvy" and name in arrays)
        carried = carried if passes_values else ()
        origins = frozenset[str]().union(*map(self.origins_of, carried))
        if kind.group == "write" or kind.in_place:
            self._follow_write(step, target, carried[1:])
        if kind.in_place:
            self._overwrite(target, origins)
        elif view is None or view == "maybe":
            self._add(step.result, origins)
            self._family[step.result] = self._family[target] if view else step.result
        else:
            self._memory[step.result], self._family[step.result] = self._memory[target], self._family[target]
        if view in ("strided", "expanded"):
            self._layouts[step.result] = view
        if (kind.out_of_place or kind.name) in _KEEP_ARGUMENTS and len(arrays) > 1:
            self._kept.update(self._family[name] for name in (*arrays, step.result))
        if kind.name in ("arange", "array", "full_like"):
            self._sources[step.result] = "constant_array" if kind.name == "array" else "made_array"

    def _add(self, name: str, origins: frozenset[str]) -> None:
        self._memory[name] = self._family[name] = name
        self._origins[name] = origins | {name}

    def _name_features(self, step: Step) -> None:
        kind, features = kind_of(step), self.features
        features.add(f"step_{kind.out_of_place or kind.name}")
        features.update(self._sources[name] for name in arrays_of(step) if name in self._sources)
        if kind.group == "write" and not step.arguments[-1].isidentifier():
            features.add("writes_number")
        if kind.name == "cast":
            features.add("changes_dtype")
        if step.attrs.get("reduce", "assign") != "assign":
            features.add("summing_write" if step.attrs["reduce"] == "add" else "extreme_write")
        if indices_of(step):
            features.add(f"indexed_{kind.group}")
        if indices_of(step) or kind.group == "write":
            features.update(f"{self._layouts[name]}_argument" for name in arrays_of(step) if name in self._layouts)

    def _follow_write(self, step: Step, target: str, values: tuple[str, ...]) -> None:
        self._writes += 1
        if self._writes > 1:
            self.features.add("several_writes")
        if any(not self.origins_of(target).isdisjoint(self.origins_of(name)) for name in values):
            self.features.add("scatter_from_target" if indices_of(step) else "overwrite_from_target")

    def _overwrite(self, target: str, origins: frozenset[str]) -> None:
        memory = self._memory[target]
        self.features.add("in_place")
        self._origins[memory] |= origins
        self._uses[target] = 0
        if self._family[target] in self._kept:
            self.features.add("overwrites_kept")
        if memory in self._operands:
            self.features.add("writes_operand")
            self.written.add(memory)
        self._overwritten.update(name for name, own in self._memory.items() if own == memory and name != target)
        self._maybe_overwritten.update(name for name in self._memory if self.may_share(name, target))
