"""Simpler programs. Many do not run; the subject weeds those out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from xcheck.generate.plainer import FEW, resized
from xcheck.programs import lengths
from xcheck.programs.answer import answer, blank, program_of, run_steps
from xcheck.programs.editing import assembled, renamed
from xcheck.programs.operands import index_needs
from xcheck.programs.program import unused_results
from xcheck.programs.steps import Unfit, arguments_of, arrays_of, kind_of, make_step
from xcheck.spec.case import COTANGENT, Case
from xcheck.spec.dtypes import DTYPES, Array
from xcheck.spec.program import Role, Step

_SHORT = 4  # an axis this long is no harder to read than a shorter one


def complexity(case: Case) -> tuple[Any, ...]:
    program, arrays = program_of(case), case.operands.values()
    uses = [name for step in program.steps for name in arrays_of(step)]
    numbers = np.concatenate([array.astype(np.float64).ravel() for array in arrays])
    return (
        len(program.steps),
        len(program.returned),
        len(uses) - len(set(uses)),
        sum(step.op.name != "add" for step in program.steps),
        len(case.wrt),
        case.dtype.name != "float32",
        sum(kind_of(step).in_place for step in program.steps),
        case.elements,
        np.count_nonzero(numbers < 0),
        np.abs(numbers).sum(),
    )


def simpler_programs(case: Case) -> Iterator[Case]:
    """Each costs a compile, so the boldest come first."""
    edits = _Edits(case)
    return filter(None, chain(edits.plainer_settings(), edits.fewer_steps(), edits.plainer_steps()))


class _Edits:
    def __init__(self, case: Case) -> None:
        self.case, self.program = case, program_of(case)
        self.steps, self.run = list(self.program.steps), answer(case.batch).run
        self.shapes = {name: tensor.shape for name, tensor in self.run.tensors.items()}
        needs = index_needs(self.program, self.run.bounds)
        self.roles: dict[str, Role] = {
            name: "mask" if tensor.dtype.kind == "bool" else "indices" if name in needs else "values"
            for name, tensor in self.run.tensors.items()
        }

    def plainer_settings(self) -> Iterator[Case | None]:
        case, program = self.case, self.program
        if program.dynamic:
            yield self.with_steps([lengths.with_numbers(step, self.shapes) for step in self.steps], dynamic=False)
        if program.compiled_for:
            yield replace(case, program=replace(program, compiled_for={}))
        if case.derivative:
            yield case.forward_only()
        if case.dtype.name != "float32":
            yield self.in_float32()

    def in_float32(self) -> Case | None:
        own, names = self.case.dtype.name, [*self.program.having("values"), COTANGENT]
        steps = [
            step._replace(attrs=step.attrs | {"dtype": "float32"})
            if step.attrs.get("dtype") == own and self.roles[step.result] == "values"
            else step
            for step in self.steps
        ]
        arrays = {name: one for name, one in self.case.operands.items() if name in names and one.dtype.name == own}
        return self.with_steps(steps, {name: one.astype(DTYPES["float32"].numpy) for name, one in arrays.items()})

    def fewer_steps(self) -> Iterator[Case | None]:
        steps, positions = self.steps, range(len(self.steps))
        if len(steps) > 3:
            yield self.starting_at(len(steps) // 2)
        yield self.with_steps(steps[:-1], returned=self.returned_by(steps[:-1], self.steps[-1]))
        for name in self.program.returned if len(answer(self.case.batch).results) > 1 else ():
            yield self.with_steps(steps, returned=[other for other in self.program.returned if other != name])
        for position in positions[:-1]:
            step, others = steps[position], steps[:position] + steps[position + 1 :]
            if kind_of(step).in_place:
                yield self.with_steps(others)
            else:
                yield self.with_steps(others, {step.result: self.value_after(position + 1, step.result)})
        for position in positions:
            step, others = steps[position], steps[:position] + steps[position + 1 :]
            for name in dict.fromkeys(arrays_of(step)) if not kind_of(step).in_place else ():
                if (self.shapes[name], self.roles[name]) == (self.shapes[step.result], self.roles[step.result]):
                    names = {step.result: name}
                    returned = [names.get(one, one) for one in self.program.returned]
                    yield self.with_steps([renamed(one, names) for one in others], returned=returned)

    def starting_at(self, position: int) -> Case | None:
        """What the earlier steps left becomes operands."""
        known = [*self.program.roles, *(step.result for step in self.steps[:position])]
        return self.with_steps(self.steps[position:], {name: self.value_after(position, name) for name in known})

    def plainer_steps(self) -> Iterator[Case | None]:
        uses = [name for step in self.steps for name in arrays_of(step)]
        for position, step in enumerate(self.steps):
            kind, before, after = kind_of(step), self.steps[:position], self.steps[position + 1 :]
            if not kind.in_place and self.roles[step.result] == "values" and kind.name != "add":
                own = self.free_name("v")
                self.roles[own], value = "values", self.value_after(position + 1, step.result)
                yield self.with_steps(
                    [*before, make_step("add", step.result, own, "1"), *after],
                    {own: np.asarray(value - 1, value.dtype)},
                )
            if kind.out_of_place:
                names = {step.result: self.free_name("a")}
                new = make_step(kind.out_of_place, names[step.result], *step.arguments, **step.attrs)
                steps = [*before, new, *(renamed(one, names) for one in after)]
                returned = [names.get(one, one) for one in self.program.returned]
                returned += [*names.values()] * (step.result in self.program.roles and not self.case.derivative)
                yield self.with_steps(steps, returned=returned)
            if step.attrs.get("reduce", "assign") != "assign":
                yield self.with_steps([*before, step._replace(attrs=step.attrs | {"reduce": "assign"}), *after])
            for at, name in enumerate(step.arguments):
                if uses.count(name) > 1 and not (kind.in_place and at == 0):
                    own = self.free_name("i" if self.roles[name] == "indices" else "v")
                    self.roles[own] = self.roles[name]
                    new = step._replace(arguments=(*step.arguments[:at], own, *step.arguments[at + 1 :]))
                    yield self.with_steps([*before, new, *after], {own: self.value_after(position, name)})

    def returned_by(self, steps: list[Step], dropped: Step) -> list[str]:
        """What the dropped step was given takes the place of its result."""
        if self.case.derivative:
            given = [name for one, name in arguments_of(dropped).items() if one in "xvy" and name.isidentifier()]
            return given[:1] if dropped.result in self.program.returned else list(self.program.returned)
        unused = [name for name in unused_results(steps) if self.roles[name] == "values"]
        return [*self.program.returned, *unused]

    def free_name(self, stem: str) -> str:
        return next(name for number in count(2) if (name := f"{stem}{number}") not in self.run.tensors)

    def value_after(self, steps: int, name: str) -> Array:
        start = replace(self.case.forward_only(), program=replace(self.program, steps=self.program.steps[:steps]))
        return np.asarray(run_steps(start.batch).array(name)[0, ...])

    def with_steps(
        self,
        steps: list[Step],
        arrays: dict[str, Array] | None = None,
        returned: Iterable[str] | None = None,
        dynamic: bool | None = None,
    ) -> Case | None:
        """`arrays` are new operands, or new values of old ones."""
        case, old, known = self.case, self.program, self.case.operands | (arrays or {})
        gone = self.shapes.keys() - known.keys() - {step.result for step in steps}
        steps = [lengths.with_numbers(step, {name: self.shapes[name] for name in gone}) for step in steps]
        returned = list(old.returned if returned is None else returned)
        program = assembled(steps, returned, self.roles, old.dynamic if dynamic is None else dynamic)
        if not case.derivative:  # an operand is checked anyway
            program = replace(program, returned=tuple(name for name in program.returned if name not in program.roles))
        if not program.having("values") or not known.keys() >= program.roles.keys():
            return None
        operands = {name: known[name] for name in program.roles}
        if old.compiled_for and program.dynamic:
            first = run_steps(blank(case.batch, old.compiled_for)).tensors
            shapes = {name: first[name].shape if name in first else operands[name].shape for name in operands}
            program = replace(program, compiled_for=shapes)
        if not case.derivative:
            return Case(program, operands)
        tracked = [name for name in program.having("values") if name in case.wrt or name not in old.roles]
        return _with_cotangent(Case(program, operands, case.derivative, tuple(tracked)), known[COTANGENT])


def _with_cotangent(case: Case, like: Array) -> Case | None:
    try:
        tensors = run_steps(case.batch).tensors
    except Unfit:
        return None
    results = [tensors[name] for name in program_of(case).returned]
    if len(results) != 1:
        return None
    return case.with_operands({COTANGENT: resized(like, results[0].shape).astype(results[0].dtype.numpy)})


def shorter_axes(case: Case) -> Iterator[Case]:
    program = program_of(case)
    long = sorted({length for shape in case.shapes.values() for length in shape if length > _SHORT})
    changes = [dict.fromkeys(long, 2), dict.fromkeys(long, 3), *({length: length // 2} for length in long)]
    for change in changes if long and not program.compiled_for else ():
        steps = tuple(lengths.with_lengths(step, change) for step in program.steps)
        cut = {
            name: np.array(array[tuple(map(slice, lengths.resized(array.shape, change)))])
            for name, array in case.operands.items()
        }
        smaller = replace(case, program=replace(program, steps=steps), operands=cut)
        try:
            needs = index_needs(program_of(smaller), run_steps(smaller.batch).bounds)
        except Unfit:
            continue
        names = [name for name in program.having("indices") if name in needs]
        yield smaller.with_operands({name: np.asarray(cut[name] % needs[name].bound) for name in names})
        yield smaller.with_operands(
            {name: _descending(cut[name], needs[name].axis, needs[name].bound) for name in names}
        )


def plainer_values(case: Case) -> Iterator[Case]:
    """These need no new compile."""
    program, first = program_of(case), 1
    needs = index_needs(program, answer(case.batch).run.bounds)
    for name in program.having("indices"):
        if name in needs:
            indices, (bound, axis, *_) = case.operands[name], needs[name]
            yield case.with_operands({name: np.asarray(indices % bound)})
            yield case.with_operands({name: _descending(indices, axis, bound)})
            yield case.with_operands({name: np.asarray((_descending(indices, axis, bound) - 1) % bound)})
    counted = {}
    for name in program.having("values"):
        array = case.operands[name]
        counted[name] = (first + np.arange(array.size) % (4 * FEW)).reshape(array.shape).astype(array.dtype)
        first += min(array.size, FEW)
    yield case.with_operands(counted)
    yield from (case.with_operands({name: array}) for name, array in counted.items())
    if case.cotangent is not None:
        yield case.with_operands({COTANGENT: np.ones_like(case.cotangent)})
        yield case.with_operands({COTANGENT: np.abs(case.cotangent)})


def _descending(like: Array, axis: int | None, bound: int) -> Array:
    """Indices that differ along the axis, as far as they can, and that are not the identity."""
    steps = (
        np.arange(like.size).reshape(like.shape)
        if axis is None or not like.ndim
        else np.indices(like.shape)[axis % like.ndim]
    )
    return np.asarray((bound - 1 - steps) % bound, like.dtype)
