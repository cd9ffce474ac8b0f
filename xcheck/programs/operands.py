"""Values for a program's operands: small whole numbers, and indices that suit the steps which use them."""

from typing import NamedTuple

import numpy as np

from xcheck.programs.answer import answer
from xcheck.programs.interpreter import Interpreter
from xcheck.programs.program import StepProgram
from xcheck.programs.steps import arrays_of, indices_of, kind_of
from xcheck.spec.case import COTANGENT, Batch
from xcheck.spec.dtypes import Array, DType, Shape
from xcheck.spec.rng import Rng

_HIGHEST = {"bfloat16": 5, "float16": 15}  # that keep a few sums and products exact
_HIGHEST_VALUE, _HIGHEST_COTANGENT = 40, 5
_TAKE_NEGATIVES = ("subscript", "assign", "add_at", "index_put")  # as in NumPy


class Sketch(NamedTuple):
    """A program whose operands have shapes and dtypes, and no values yet."""

    program: StepProgram
    run: Interpreter  # of its steps on zeros


class IndexNeeds(NamedTuple):
    bound: int
    axis: int | None = None  # along which the indices must differ for the addresses to differ; None means all
    distinct: bool = False
    may_be_negative: bool = False


def draw_indices(needs: IndexNeeds, shape: Shape, cases: int, rng: Rng) -> Array:
    """Where duplicates are allowed, about half of the cases may have them."""
    lanes = (int(np.prod(shape)),) if needs.axis is None else (*np.delete(shape, needs.axis), shape[needs.axis])
    indices = rng.below(needs.bound, (cases, *lanes))
    if lanes[-1] <= needs.bound:
        shuffled = rng.arrays.random((cases, *lanes[:-1], needs.bound)).argsort()[..., : lanes[-1]]
        chosen = (rng.arrays.random(cases) < 0.5) | needs.distinct
        indices[chosen] = shuffled[chosen]
    if needs.may_be_negative:
        indices -= needs.bound * (rng.arrays.random(indices.shape) < 0.3)
    return indices.reshape(cases, *shape) if needs.axis is None else np.moveaxis(indices, -1, 1 + needs.axis)


def draw_numbers(shape: Shape, dtype: DType, rng: Rng, highest: int = _HIGHEST_VALUE) -> Array:
    magnitudes = 1 + rng.below(min(highest, _HIGHEST.get(dtype.name, highest)), shape)
    return np.where(rng.arrays.random(shape) < 0.2, -magnitudes, magnitudes).astype(dtype.numpy)


def index_needs(program: StepProgram, bounds: dict[str, int]) -> dict[str, IndexNeeds]:
    """For each array that ends up as indices, directly or through other steps."""
    needs: dict[str, IndexNeeds] = {}
    for step in reversed(program.steps):
        kind = kind_of(step)
        name = kind.out_of_place or kind.name
        for source in arrays_of(step) if step.result in needs else ():
            needs[source] = needs.get(source, needs[step.result])._replace(may_be_negative=False)
        for one in indices_of(step):
            assigns = kind.group == "write" and step.attrs.get("reduce", "assign") == "assign"
            axis = step.attrs["axis"] if name.endswith("along_axis") else None
            later = needs.get(one, IndexNeeds(bounds[one], axis, False, True))
            negative = later.may_be_negative and name in _TAKE_NEGATIVES
            needs[one] = IndexNeeds(bounds[one], axis if assigns else later.axis, assigns or later.distinct, negative)
    return needs


def filled(sketch: Sketch, wrt: tuple[str, ...], cases: int, negatives: bool, rng: Rng) -> Batch | None:
    """Up to `cases` cases, each with one right answer. Raises Unfit."""
    program, run = sketch
    needs, operands = index_needs(program, run.bounds), {}
    for name, role in program.roles.items():
        shape, dtype = run.tensors[name].shape, run.tensors[name].dtype
        if role == "mask":
            operands[name] = rng.arrays.random((cases, *shape)) < 0.5
        elif role == "indices" and name in needs:
            own = needs[name]._replace(may_be_negative=negatives and needs[name].may_be_negative)
            own = own._replace(axis=None if own.axis is None or not shape else own.axis % len(shape))
            operands[name] = np.ascontiguousarray(draw_indices(own, shape, cases, rng), dtype.numpy)
        else:
            operands[name] = draw_numbers((cases, *shape), dtype, rng)
    if wrt:
        result = run.tensors[program.returned[0]]
        operands[COTANGENT] = draw_numbers((cases, *result.shape), result.dtype, rng, _HIGHEST_COTANGENT)
    batch = Batch(program, operands, "backward" if wrt else None, wrt)
    rows = [row for row, objection in enumerate(answer(batch).objections) if not objection]
    return batch.select(rows) if rows else None
