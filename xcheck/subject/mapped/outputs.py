"""Holding the outputs of vmap against those that the loop may give."""

from dataclasses import replace

import numpy as np

from xcheck.backends.contract import Ruling
from xcheck.oracle.comparison import Comparison, within
from xcheck.spec.case import Batch
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.subject.failure import Failure
from xcheck.subject.mapped.lanes import by_case, by_lane, lane_count
from xcheck.subject.protocol import Subject


def expected_stack(inner: Subject, loop: Batch, lanes: int, ruling: Ruling) -> Array | None:
    stack = inner.expected(loop, ruling)
    return None if stack is None else by_case(stack, lanes, 0)


def wrong_outputs(
    inner: Subject, batch: Batch, loop: Batch, outputs: dict[str, Array], ruling: Ruling
) -> list[Failure]:
    lanes, of_lanes, summed = lane_count(batch), {}, {}
    for key, stack in outputs.items():
        phase, _, name = key.partition("/")
        if phase == "forward" and stack.shape[1:2] != (lanes,):
            expected = expected_stack(inner, loop, lanes, ruling)
            message = f"expected {lanes} results along the first axis, got shape {stack.shape[1:]}"
            return [Failure("forward", "wrong", "shape", message, name, expected, stack)]
        if phase == "forward":
            of_lanes[key] = by_lane(stack, 0)
        elif name in batch.mapped and stack.shape == batch.operands[name].shape:
            of_lanes[key] = by_lane(stack, batch.mapped[name])
        else:  # no gradient is all NaN, so this draws out the right one
            of_lanes[key], summed[name] = np.full_like(loop.operands[name], np.nan), stack
    failures = []
    for failure in inner.compare(loop, of_lanes, ruling):
        axis = 0 if failure.phase == "forward" else batch.mapped.get(failure.output)
        if failure.phase == "forward" or failure.output not in summed:
            failures.append(_by_case(failure, lanes, axis or 0))
        elif wrong := _wrong_gradient(failure, lanes, axis, summed[failure.output]):
            failures.append(wrong)
    return failures


def _by_case(failure: Failure, lanes: int, axis: int) -> Failure:
    expected, actual = (
        None if one is None else by_case(one, lanes, axis) for one in (failure.expected, failure.actual)
    )
    if comparison := failure.comparison:
        stacks = {
            name: by_case(getattr(comparison, name), lanes, axis) for name in ("expected", "actual", "wrong", "slack")
        }
        comparison = replace(comparison, **stacks)  # type: ignore[arg-type]
    return replace(failure, expected=expected, actual=actual, comparison=comparison)


def _wrong_gradient(of_lanes: Failure, lanes: int, axis: int | None, actual: Array) -> Failure | None:
    """`of_lanes` holds the right gradient of each lane. That of an operand which is not mapped is their sum."""
    assert of_lanes.expected is not None
    right, dtype = by_case(of_lanes.expected, lanes, axis or 0), DTYPE_OF[of_lanes.expected.dtype]
    expected = right if axis is not None else dtype.widen(right).sum(1).astype(right.dtype)
    failure = replace(of_lanes, expected=expected, actual=actual, comparison=None, message="")
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        layouts = [f"{one.dtype} of shape {one.shape[1:]}" for one in (expected, actual)]
        return replace(failure, message="expected {}, got {}".format(*layouts))
    assert of_lanes.comparison is not None
    rounding = lanes * 2.0**-dtype.precision * np.abs(right).sum(1)
    slack = by_case(of_lanes.comparison.slack, lanes, 0).sum(1) + rounding
    wrong = ~within(actual, expected, slack)
    return replace(failure, comparison=Comparison(expected, actual, wrong, slack)) if wrong.any() else None
