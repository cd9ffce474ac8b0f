from itertools import islice
from math import prod

import loops
import numpy as np
import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.loading import load_dialect
from xcheck.generate.batches import draw_batch
from xcheck.generate.features import measure
from xcheck.generate.plans import recipes
from xcheck.generate.probes import index_probes
from xcheck.generate.simplify import MOVES
from xcheck.generate.sweep import sweep
from xcheck.oracle.flow import lower
from xcheck.oracle.values import compare_result
from xcheck.spec.conditions import Condition
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.ops import FORMULA_ATTRIBUTES, load_op, op_names
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, GROUPS, VOCABULARY
from xcheck.testing.narrowing import Narrowing


def space_of(backend, api):
    dialect = load_dialect(backend)
    return Contract(dialect, dialect.apis[api], "0", ["vjp"], "cpu", "eager").space


def batches(op, count, seed=0, size="all"):
    spec = load_op(op)
    dialect = Narrowing(spec, spec.attributes, {}).dialect(load_dialect("torch"), "f")
    space = Contract(dialect, dialect.apis["f"], "0", ["vjp", "jvp", "second_order"], "cpu", "eager").space
    return drawn_from(space, count, seed, size)


def drawn_from(space, count, seed=0, size="all"):
    rng = Rng(seed)
    drawn = (draw_batch(space, recipe, 2, rng) for recipe in recipes(space, size, rng))
    return list(islice(filter(None, drawn), count))


def swept(space, seed=0):
    rng = Rng(seed)
    return [batch for recipe in sweep(space, "all", rng) if (batch := draw_batch(space, recipe, 2, rng))]


def test_the_generator_reaches_the_whole_vocabulary():
    seen = set().union(*(one for op in op_names() for batch in batches(op, 1000) for one in measure(batch)))
    # Only NumPy has negative strides, only some APIs take axis=None or tuples of length 0, and `check` is given no
    # invalid shapes.
    elsewhere = {name for name in VOCABULARY if name.endswith("reversed")} | {"flat", "empty_tuple"}
    elsewhere |= {"dtype=float8_e4m3fn", "dtype=float8_e5m2"}  # only where a check asks for them
    elsewhere |= space_of("torch", "torch.scatter").impossible | set(GROUPS["invalid input"])
    elsewhere |= {
        name for name in CATEGORICAL if name.partition("=")[0] not in (*FORMULA_ATTRIBUTES, "dtype", "index_dtype")
    }
    assert set(VOCABULARY) - seen == elsewhere


@pytest.mark.parametrize(
    ("backend", "api", "index_ranks"),
    [
        ("tensorflow", "tf.gather_nd", {1, 2, 3}),
        ("mxnet", "mxnet.nd.scatter_nd", {1, 2, 3}),
        ("numpy", "numpy.ndarray.__setitem__", {1}),
        ("onnxruntime", "onnxruntime.GatherND", set()),
    ],
)
def test_tuples_of_length_0_are_drawn_where_a_dialect_asks_for_them(backend, api, index_ranks):
    space = space_of(backend, api)
    empty = [batch for batch in drawn_from(space, 2500) + swept(space) if "empty_tuple" in measure(batch)[0]]
    assert {min(len(batch.shapes["indices"]), 3) for batch in empty} == index_ranks
    assert all(probe.case.indices.size for probe in index_probes(space))
    for batch in empty:
        case = batch.case(0)
        assert space.admits(batch) and prod(batch.geometry.moved_shape) < 2**20
        if batch.data.size < 20:
            looped = loops.run(case.op.name, case.data, case.indices, case.updates, case.attrs)
            assert compare_result(lower(case.batch), looped[None]) is None


def test_tuples_of_length_0_shrink():
    space = space_of("paddle", "paddle.scatter_nd_add")
    data, indices = np.ones((2, 3), np.float32), np.zeros((2, 0), np.int64)
    case = FormulaCase.of(space.op, space.variants[0], data, indices, np.ones((2, 2, 3), np.float32))
    shapes = {(one.data.shape, one.indices.shape) for move in MOVES for one in move(case, space)}
    assert {((3,), (2, 0)), ((2, 3), (1, 0)), ((1, 2, 3), (2, 1))} <= shapes


@pytest.mark.parametrize("seed", range(5))
def test_the_sweep_reaches_the_edges(seed):
    def untouched_infinity(batch):
        return (np.isinf(batch.data).ravel() & ~lower(batch).touched).any()

    scatters = swept(space_of("torch", "torch.scatter_reduce"), seed)
    assert any(one.reduce == "mean" and one.dtype.kind == "complex" and untouched_infinity(one) for one in scatters)
    gathers = swept(space_of("tensorflow", "tf.gather_nd"), seed)
    assert any(one.indices.size and not one.data.size and "outside_index" not in measure(one)[0] for one in gathers)


def test_a_seed_fixes_the_cases():
    def contents(seed):
        return [stack.tobytes() for batch in batches("scatter_nd", 40, seed) for stack in batch.operands.values()]

    assert contents(1) == contents(1) != contents(2)


def test_most_cases_would_show_an_index_that_is_off_by_one():
    rows = [batch.data[0] for batch in batches("take", 300, size="small") if batch.data[0].size > 1]
    assert np.mean([np.mean(row.ravel()[1:] != row.ravel()[:-1]) for row in rows]) > 0.8


@pytest.mark.parametrize(
    ("data", "indices", "updates", "attrs", "has", "lacks"),
    [
        ([1, 2, 3], [2, -1], [4, 5], {}, "aliased_index negative_index all_equal_index last_index", "outside_index"),
        ([1, 2, 3], [2, 0, 1], [4, 5, 6], {}, "permutation_index unsorted_index", "duplicate_index sorted_index"),
        ([1, 2, 3], [3, 3], [4, 5], {"mode": "fill"}, "just_outside index_past_end", "far_outside duplicate_index"),
        ([1, 2, 3], [2, 2**32], [4, 5], {"mode": "clip"}, "index_beyond_32_bits duplicate_index", "negative_index"),
        ([0, 2], [1], [3], {"reduce": "mul"}, "zero", "zero_factor"),
        ([0, 2], [0], [0], {"reduce": "mul"}, "two_zero_factors", "negative_zero"),
        ([5], [0], [5], {"reduce": "max", "include_self": False}, "excluded_tie", "tie"),
        ([5], [0], [5], {"reduce": "max"}, "tie", "excluded_tie"),
        ([0.1], [0], [np.nan], {}, "full_width nan", "infinity extreme_value"),
        ([1, 2], [0], [3, 4], {}, "shape_mismatch", "updates_corner"),
    ],
)
def test_features_are_measured(data, indices, updates, attrs, has, lacks):
    op = load_op("scatter")
    case = FormulaCase.of(op, op.complete(attrs), np.float32(data), np.array(indices), np.float32(updates))
    (features,) = measure(case.batch)
    assert set(has.split()) <= features and features.isdisjoint(lacks.split())


def test_a_condition_reads_as_it_is_written():
    condition = Condition.parse(["zero_factor", "reduce=min|max"])
    assert condition.written() == ["reduce=max|min", "zero_factor"]
    assert condition.in_words() == "reduce=max or min, a zero factor"
    assert condition.holds(frozenset(["reduce=min", "zero_factor"])) and not condition.holds(frozenset(["reduce=min"]))
