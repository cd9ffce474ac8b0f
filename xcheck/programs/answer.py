"""The right answer of a program, and the features of its cases."""

from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from xcheck.programs.interpreter import Interpreter
from xcheck.programs.program import StepProgram, line_of
from xcheck.programs.steps import Unfit
from xcheck.spec.case import Batch, Inputs
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.vocabulary import GROUPS, LARGE, SIZES, Features, with_implied

_LARGE_SIZES = {f"size>={size}": size for size in SIZES if size >= LARGE}
PROGRAM_FEATURES = (*GROUPS["programs"], *list(_LARGE_SIZES)[:1], "backward", "negative_index", "duplicate_index")


@dataclass(frozen=True)
class Answer:
    """For each case of a batch."""

    results: dict[str, Array]  # what is returned, and the operands that are written to
    gradients: dict[str, Array]
    features: list[Features]
    objections: list[str]  # why the case has no single right answer; empty if it has one
    written: tuple[str, ...]  # operands
    run: Interpreter  # as the last step left it


def program_of(inputs: Inputs) -> StepProgram:
    return cast(StepProgram, inputs.program)


def run_steps(batch: Batch) -> Interpreter:
    """Raises Unfit, and names the line."""
    program, run = program_of(batch), Interpreter(len(batch), batch.derivative is not None)
    for name in program.roles:
        if not batch.operands[name].size:
            raise Unfit(f"{name} is empty")
        run.add_operand(name, batch.operands[name])
    for step in program.steps:
        try:
            run.run(step)
        except Unfit as error:
            raise Unfit(f"`{line_of(step)}`: {error}") from None
    return run


@lru_cache(maxsize=256)
@np.errstate(all="ignore")  # a case that overflows is not exact, and so is left out
def answer(batch: Batch) -> Answer:
    """Raises Unfit if the steps do not fit the operands."""
    program, run = program_of(batch), run_steps(batch)
    run.dataflow.finish(program.returned)
    written = tuple(name for name in program.roles if name in run.dataflow.written)
    results = {name: run.array(name) for name in (*program.returned, *written)}
    if not results:
        raise Unfit("the program returns nothing and writes to no operand")
    gradients = _gradients(batch, run) if batch.derivative else {}
    shared = _shared_features(batch, run)
    marks = [tuple(name for name, cases in run.marks.items() if cases[row]) for row in range(len(batch))]
    features = {one: shared.union(one) for one in set(marks)}
    objections = [next((why for why, cases in run.open.items() if cases[row]), "") for row in range(len(batch))]
    return Answer(results, gradients, [features[one] for one in marks], objections, written, run)


def _gradients(batch: Batch, run: Interpreter) -> dict[str, Array]:
    returned, cotangent = program_of(batch).returned, batch.cotangent
    if len(returned) != 1 or cotangent is None:
        raise Unfit("a gradient needs a cotangent, and a program that returns one array")
    result = run.tensors[returned[0]]
    if (cotangent.shape[1:], cotangent.dtype) != (result.shape, result.dtype.numpy):
        raise Unfit(f"the cotangent must be like {returned[0]}: {result.dtype.name}, of shape {result.shape}")
    if not all(run.tensors[name].dtype.inexact for name in (*batch.wrt, *returned)):
        raise Unfit("only floats have a gradient")
    if run.dataflow.origins_of(returned[0]).isdisjoint(batch.wrt):
        raise Unfit(f"{returned[0]} does not depend on {' or '.join(batch.wrt)}")
    return run.gradients(returned[0], cotangent, batch.wrt)


def _shared_features(batch: Batch, run: Interpreter) -> Features:
    program, largest = program_of(batch), max(stack[0].size for stack in batch.operands.values())
    optional = {"backward": batch.derivative, "dynamic_shapes": program.dynamic, "other_lengths": program.compiled_for}
    optional |= {name: largest >= size for name, size in _LARGE_SIZES.items()}
    dtypes = [f"dtype={batch.dtype.name}", f"index_dtype={batch.index_dtype.name}"]
    return with_implied([*run.dataflow.features, *filter(optional.get, optional), *dtypes])


def blank(batch: Batch, shapes: dict[str, Shape]) -> Batch:
    """One case of these shapes that any program can run, since all its indices are zero. It has no cotangent."""
    operands = {name: np.zeros((1, *shape), batch.operands[name].dtype) for name, shape in shapes.items()}
    return Batch(batch.program, operands)
