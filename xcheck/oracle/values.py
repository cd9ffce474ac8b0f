"""The right results of a forward pass."""

from typing import Any

import numpy as np

from xcheck.oracle.comparison import Allowances, Comparison, equal, identical, slack_about, within
from xcheck.oracle.flow import Flow
from xcheck.oracle.rounding import group_reduce, group_sum, product_roundings, product_slack, sum_slack
from xcheck.spec.dtypes import Array, DType
from xcheck.spec.program import Attrs

MEAN_ROUNDINGS = 2.0  # a division, or a reciprocal and a product
_UFUNCS: dict[str, np.ufunc] = {"add": np.add, "mean": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


def reduces(dtype: DType, reduce: str) -> bool:
    """Whether the spec defines this reduction for this dtype."""
    return (dtype.kind, reduce) not in (("bool", "mean"), ("complex", "min"), ("complex", "max"))


def is_defined(attrs: Attrs, dtype: DType) -> bool:
    """Whether these attributes mean anything for this dtype."""
    alpha = attrs.get("alpha", 1)
    scales = alpha == 1 or dtype.inexact or (dtype.kind == "integer" and alpha == int(alpha))
    return scales and reduces(dtype, attrs.get("reduce", "assign"))


def result(flow: Flow) -> Array:
    """One right answer: the last writer wins, and a reduction is rounded once."""
    with np.errstate(all="ignore"):
        return _unrounded(flow).astype(flow.dtype.numpy, copy=False).reshape(flow.out_shape)


def _unrounded(flow: Flow) -> Array:
    reduce, dtype = str(flow.reduce), flow.dtype
    values = dtype.widen(flow.values) if dtype.inexact and not flow.copies else flow.values
    last = np.full(flow.cells, flow.fill, values.dtype)
    last[flow.cell] = values
    if flow.copies:
        return last
    if reduce in ("min", "max"):
        _UFUNCS[reduce].at(last, flow.cell, values)
        return last
    total = group_reduce(_UFUNCS[reduce], int(reduce == "mul"), values, flow.cell, flow.cells)
    if reduce == "mean" and dtype.inexact:
        total /= flow.counts
    elif reduce == "mean":
        total //= np.minimum(flow.counts, min(dtype.highest, 2**62)).astype(dtype.numpy)
    return np.where(flow.counts > 1, total, last)


def compare_result(flow: Flow, actual: Array, allow: Allowances = frozenset()) -> Comparison | None:
    """Hold a stack of results, of the right shape and dtype, against the spec. None means that all are right."""
    dtype, reduce = flow.dtype, flow.reduce
    with np.errstate(all="ignore"):
        exact = _unrounded(flow)
        expected = exact.astype(dtype.numpy)
        if expected.tobytes() == actual.tobytes():
            return None
        got = actual.ravel()
        copied = np.ones(flow.cells, bool) if flow.copies else ~flow.touched
        same = equal if "zero_sign" in allow else identical
        right: Array = np.where(copied, same(got, expected), equal(got, expected))
        if right.all():
            return None
        slack = np.zeros(flow.cells)
        if reduce in ("add", "mul", "mean"):
            slack = np.where(copied, 0, _slack(flow, exact))
            right |= np.isinf(slack)
            if dtype.inexact:
                right |= ~copied & within(dtype.widen(got), exact, slack)
                slack = slack_about(dtype.widen(expected), exact, slack)
        several = _cells_with_several_answers(flow, allow)
        chosen = several & flow.marked(flow.cell[same(flow.values, got[flow.cell])])
        wrong = ~(right | chosen)
    if not wrong.any():
        return None
    choices: dict[int, list[Any]] = {}
    undecided = np.flatnonzero(wrong & several)
    for cell in undecided[np.unique(undecided // actual[0].size, return_index=True)[1]]:  # the first of each case
        choices[int(cell)] = list(np.unique(flow.values[flow.cell == cell]))
    return Comparison(
        expected=np.where(chosen, got, expected).reshape(flow.out_shape),
        actual=actual,
        wrong=wrong.reshape(flow.out_shape),
        slack=np.where(several, np.inf, slack).reshape(flow.out_shape),
        signed_zeros=bool((wrong & equal(got, expected)).any()),
        choices=choices,
    )


def _cells_with_several_answers(flow: Flow, allow: Allowances) -> Array:
    """The cells in which the value of any participant is right."""
    if flow.reduce == "assign":
        return flow.counts > 1
    if flow.reduce in ("min", "max") and "nan_may_lose" in allow:
        several: Array = flow.touched & flow.marked(flow.cell[flow.values != flow.values])
        return several
    return np.zeros(flow.cells, bool)


def _slack(flow: Flow, exact: Array) -> Array:
    reduce, dtype = flow.reduce, flow.dtype
    if not dtype.inexact:
        return np.where(mean_overflows(flow), np.inf, 0) if reduce == "mean" else np.zeros(flow.cells)
    values = dtype.widen(flow.values)
    if reduce == "mul":
        return product_slack(exact, values, flow.cell, dtype)
    roundings = None
    if flow.factor is not None:
        factors = np.concatenate([dtype.widen(flow.pool[flow.source]), dtype.widen(flow.factor)])
        roundings = product_roundings(factors, np.tile(np.arange(len(values)), 2), len(values), dtype)
    of_sum = sum_slack(values, flow.cell, flow.cells, dtype, roundings)
    if reduce == "add":
        return of_sum
    counts = flow.counts[flow.cell]
    of_mean = sum_slack(values / counts, flow.cell, flow.cells, dtype, np.where(counts > 1, MEAN_ROUNDINGS, 0))
    return np.where(np.isinf(of_sum), np.inf, of_mean)


def mean_overflows(flow: Flow) -> Array:
    """The cells in which an integer mean is left open."""
    dtype = flow.dtype
    # A little too large, since these sums of 64-bit integers are rounded themselves.
    values = flow.values.astype(np.float64) * (1 + 2.0**-40)
    above = np.floor(group_sum(np.maximum(values, 0), flow.cell, flow.cells))
    below = np.ceil(group_sum(np.minimum(values, 0), flow.cell, flow.cells))
    overflows: Array = (above > dtype.highest) | (below < dtype.lowest) | (flow.counts > float(dtype.highest))
    return overflows & (flow.counts > 1)
