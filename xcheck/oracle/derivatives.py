"""The right derivatives. Each participant has a weight: the derivative of its cell with respect to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xcheck.oracle.comparison import Allowances, Comparison, Share, equal, slack_about, within
from xcheck.oracle.flow import Flow
from xcheck.oracle.rounding import (
    group_reduce,
    group_sum,
    growth,
    product_is_unsafe,
    product_roundings,
    roundings_of_a_product,
    sum_slack,
)
from xcheck.oracle.values import MEAN_ROUNDINGS, result
from xcheck.spec.case import Batch
from xcheck.spec.dtypes import Array

# Beyond those of the product itself: dividing one factor out again, and scaling by the cotangent.
_PRODUCT_RULE_ROUNDINGS = 3


def tangents(batch: Batch) -> dict[str, Array]:
    """The direction for forward mode and second order. It is a fixed pattern, so cases need not store it."""
    patterns = {}
    for name in batch.wrt:
        stack = batch.operands[name]
        steps = np.arange(stack[0].size).reshape(stack.shape[1:])
        pattern = (steps * 3 + (name != "data") * 4) % 7 + 1
        if batch.dtype.kind == "complex":
            pattern = pattern + 1j * (steps % 3 + 1)
        patterns[name] = np.broadcast_to(pattern, stack.shape).astype(stack.dtype)
    return patterns


@dataclass(frozen=True)
class Linearisation:
    """A flow, linearised at the result that the forward pass really gave: that tells which writer won."""

    flow: Flow
    out: Array | None  # None stands for the oracle's own result, in which the last writer wins
    to_all_writers: bool = False

    @cached_property
    def _winners(self) -> Array:
        flow = self.flow
        if self.out is None and flow.reduce == "assign":
            order = np.arange(len(flow.cell))
            return equal(order, group_reduce(np.maximum, 0, order, flow.cell, flow.cells)[flow.cell])
        return equal(flow.values, (result(flow) if self.out is None else self.out).ravel()[flow.cell])

    @cached_property
    def _selects(self) -> bool:
        return self.flow.reduce in ("assign", "min", "max") and not self.to_all_writers

    @cached_property
    def _sharers(self) -> Array:
        """For each participant, how many winners its cell has."""
        return group_sum(self._winners, self.flow.cell, self.flow.cells)[self.flow.cell]

    @cached_property
    def weights(self) -> Array | None:
        """None if all are 1. Tied winners get equal shares."""
        flow = self.flow
        if self._selects:
            shares: Array = self._winners / np.maximum(self._sharers, 1)
            return shares
        if flow.reduce == "mean":
            return 1 / flow.counts[flow.cell]
        if flow.reduce == "mul":
            return _product_of_the_others(flow)
        return flow.factor

    @cached_property
    def tied(self) -> Array:
        return self._winners & (self._sharers > 1) if self._selects else np.zeros(len(self.flow.cell), bool)

    def roundings(self) -> Array:
        flow, dtype = self.flow, self.flow.dtype
        if flow.factor is not None:
            return np.where(flow.factor == 1, 0, roundings_of_a_product(dtype))
        if flow.reduce not in ("mean", "mul"):
            return np.where(self.tied, MEAN_ROUNDINGS, 0)
        per_cell = np.where(flow.counts > 1, MEAN_ROUNDINGS, 0)
        if flow.reduce == "mul":
            per_cell = product_roundings(dtype.widen(flow.values), flow.cell, flow.cells, dtype)
            per_cell = per_cell + _PRODUCT_RULE_ROUNDINGS * roundings_of_a_product(dtype)
        return per_cell[flow.cell]

    def residue(self, scale: Array) -> Array:
        """Min and max may pass the data's derivative on whole and let each update take an equal part away again.

        For each cell, this is what rounding can leave of `scale` that way.
        """
        flow = self.flow
        shared = (flow.counts > 2) & (flow.reduce in ("min", "max"))
        return np.where(shared, growth(flow.counts + MEAN_ROUNDINGS, flow.dtype) * np.abs(scale), 0)

    def open_cells(self, scale: Array) -> Array:
        """The cells in which the spec leaves the derivative open. `scale` is what it is multiplied by."""
        flow, reduce = self.flow, self.flow.reduce
        if flow.factor is not None:
            return flow.marked(flow.cell[~np.isfinite(flow.factor)])
        if reduce not in ("mul", "min", "max"):
            return np.zeros(flow.cells, bool)
        values = flow.dtype.widen(flow.values)
        cells = flow.marked(flow.cell[~np.isfinite(values)])
        if reduce == "mul":
            cells |= product_is_unsafe(values, flow.cell, flow.cells, flow.dtype, scale)
        return cells

    def backward_terms(self) -> Array:
        cotangent = self.flow.batch.cotangent
        assert cotangent is not None
        terms = self.flow.dtype.widen(cotangent).ravel()[self.flow.cell]
        return terms if self.weights is None else terms * self.weights.conj()

    def gradients(self) -> dict[str, Array]:
        """One right gradient for each operand."""
        flow = self.flow
        with np.errstate(all="ignore"):
            exact = group_sum(self.backward_terms(), flow.source, flow.pool.size)
            return flow.split_pool(exact.astype(flow.dtype.numpy))


def _product_of_the_others(flow: Flow) -> Array:
    values = flow.dtype.widen(flow.values)
    is_zero = values == 0
    factors = np.where(is_zero, 1, values)
    product = group_reduce(np.multiply, 1, factors, flow.cell, flow.cells)[flow.cell]
    other_zeros = group_sum(is_zero, flow.cell, flow.cells)[flow.cell] - is_zero
    others: Array = np.where(other_zeros > 0, 0, product / factors)
    return np.where(flow.counts[flow.cell] == 1, 1, others)


def _linearisations(flow: Flow, out: Array, allow: Allowances) -> Iterator[Linearisation]:
    flow = flow.differentiated or flow
    flows = [flow]
    if "no_gradient_outside" in allow and flow.outside is not None:
        flows.append(flow.keeping(~flow.outside))
    for variant in flows:
        if "gradient_to_all_writers" in allow and flow.reduce == "assign":
            yield Linearisation(variant, out, to_all_writers=True)
        yield Linearisation(variant, out)


def compare_derivative(
    flow: Flow, out: Array, actual: dict[str, Array], allow: Allowances = frozenset()
) -> dict[str, Comparison]:
    """The wrong ones among gradients (keyed by operand) or a directional derivative (keyed "out").

    Where allowances give several rules, a case passes under any one, and is reported against the closest.
    """
    compare = _compare_tangent if "out" in actual else _compare_gradients
    attempts = []
    with np.errstate(all="ignore"):
        for linearisation in _linearisations(flow, out, allow):
            if not (comparisons := compare(linearisation, actual)):
                return {}
            attempts.append(comparisons)
    always_wrong = np.all([np.any([one.wrong_rows for one in attempt.values()], axis=0) for attempt in attempts], 0)
    closest = min(attempts, key=lambda attempt: sum(int(one.wrong.sum()) for one in attempt.values()))
    narrowed = {name: replace(one, wrong=(one.wrong.T & always_wrong).T) for name, one in closest.items()}
    return {name: one for name, one in narrowed.items() if one.wrong.any()}


def _compare_gradients(linear: Linearisation, actual: dict[str, Array]) -> dict[str, Comparison]:
    flow, dtype = linear.flow, linear.flow.dtype
    size = flow.pool.size
    terms = linear.backward_terms()
    exact = group_sum(terms, flow.source, size)
    expected = flow.split_pool(exact.astype(dtype.numpy))
    if all((expected[name] == gradient).all() for name, gradient in actual.items()):
        return {}
    got = np.concatenate([dtype.widen(actual.get(name, expected[name])).ravel() for name in expected])
    assert flow.batch.cotangent is not None
    slack = sum_slack(terms, flow.source, size, dtype, linear.roundings())
    cotangent = dtype.widen(flow.batch.cotangent).ravel()
    if flow.includes_data:
        slack[: flow.cells] += linear.residue(cotangent)
    slack[flow.source[linear.open_cells(cotangent)[flow.cell]]] = np.inf
    if flow.reduce in ("mul", "min", "max") and not np.isfinite(flow.pool).all():
        # A dropped write has no cell, so it cannot be told whether the cell that it was aimed at is all finite.
        slack[flow.batch.data.size :][np.bincount(flow.source, minlength=size)[flow.batch.data.size :] == 0] = np.inf
    unobserved = np.concatenate([np.full(stack.size, name not in actual) for name, stack in expected.items()])
    slack[unobserved] = np.inf
    wrong = ~within(got, exact, slack)
    share = None
    if linear.tied.any():
        members = np.unique(flow.source[linear.tied])
        wrong[members], share = _check_shares(linear, members, got, exact, slack)
        slack[members] = np.inf
    slack = slack_about(dtype.widen(exact.astype(dtype.numpy)), exact, slack)
    wrongs, slacks = flow.split_pool(wrong), flow.split_pool(slack)
    return {
        name: Comparison(expected[name], gradient, wrongs[name], slacks[name], share=share)
        for name, gradient in actual.items()
        if wrongs[name].any()
    }


def _check_shares(
    linear: Linearisation, members: Array, got: Array, exact: Array, slack: Array
) -> tuple[Array, Share | None]:
    """Which of the tied pool elements belong to a group whose gradients do not add up, and the first such group."""
    flow, batch = linear.flow, linear.flow.batch
    source, cell = flow.source[linear.tied], flow.cell[linear.tied]
    # A broadcast update can be tied in many cells at once. Then only the total of each case can be told.
    cells_per_group = 1 if len(members) == len(source) else flow.cells // len(batch)
    group_of = np.zeros(flow.pool.size, np.int64)
    group_of[source] = cell // cells_per_group
    group, groups = group_of[members], flow.cells
    totals = group_sum(exact[members], group, groups)
    # Shares may be as uneven as one likes, so each may be rounded at the size of the whole.
    sizes = np.abs(exact[members]) + np.where(np.isfinite(got[members]), np.abs(got[members]), 0)
    bound = sum_slack(sizes, group, groups, flow.dtype, np.full(len(members), MEAN_ROUNDINGS))
    bound += group_sum(slack[members], group, groups)
    wrong = ~within(group_sum(got[members], group, groups), totals, bound)
    if not wrong.any():
        return wrong[group], None
    first = int(wrong.argmax())
    in_first = np.zeros(flow.pool.size, bool)
    in_first[members[group == first]] = True
    positions = {name: np.flatnonzero(marks).tolist() for name, marks in flow.split_pool(in_first).items()}
    share = Share({name: at for name, at in positions.items() if at}, totals[first].item(), float(bound[first]))
    return wrong[group], share


def _compare_tangent(linear: Linearisation, actual: dict[str, Array]) -> dict[str, Comparison]:
    flow, dtype = linear.flow, linear.flow.dtype
    given = tangents(flow.batch)
    pool = [given.get(name, np.zeros_like(stack)).ravel() for name, stack in flow.split_pool(flow.pool).items()]
    direction = dtype.widen(np.concatenate(pool))[flow.source]
    terms = direction if linear.weights is None else direction * linear.weights
    exact = group_sum(terms, flow.cell, flow.cells)
    expected, got = exact.astype(dtype.numpy), actual["out"].ravel()
    if (expected == got).all():
        return {}
    slack = sum_slack(terms, flow.cell, flow.cells, dtype, linear.roundings())
    reach = group_sum(np.abs(direction), flow.cell, flow.cells)
    slack += linear.residue(reach)
    # Any split of a tie is right, and that reaches as far as the farthest of the tied tangents.
    # The tangent of an assignment comes from a call of its own, in which another writer may win.
    tied = flow.counts[flow.cell] > 1 if flow.reduce == "assign" else linear.tied
    slack += group_reduce(np.maximum, 0, np.abs(direction - exact[flow.cell])[tied], flow.cell[tied], flow.cells)
    slack[linear.open_cells(reach)] = np.inf
    wrong = ~within(dtype.widen(got), exact, slack)
    if not wrong.any():
        return {}
    arrays = expected, got, wrong, slack_about(dtype.widen(expected), exact, slack)
    right, seen, marks, bounds = (array.reshape(flow.out_shape) for array in arrays)
    return {"out": Comparison(right, seen, marks, bounds)}
