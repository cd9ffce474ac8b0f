from itertools import islice

import numpy as np
import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.dialect import load_dialect
from xcheck.generate.batches import draw_batch
from xcheck.generate.features import measure
from xcheck.generate.plans import recipes
from xcheck.generate.recipe import Dice
from xcheck.spec.case import Case
from xcheck.spec.conditions import Condition
from xcheck.spec.ops import load_op, op_names
from xcheck.spec.vocabulary import GROUPS, VOCABULARY
from xcheck.testing.narrowing import Narrowing


def batches(op, count, seed=0, size="all"):
    spec = load_op(op)
    dialect = Narrowing(spec, spec.attributes, {}).dialect(load_dialect("torch"), "f")
    space = Contract(dialect, dialect.apis["f"], "0", ["vjp", "jvp", "second_order"], "cpu", "eager").space
    dice = Dice(seed)
    drawn = (draw_batch(space, recipe, 2, dice) for recipe in recipes(space, size, dice))
    return list(islice(filter(None, drawn), count))


def test_the_generator_reaches_the_whole_vocabulary():
    seen = set().union(*(one for op in op_names() for batch in batches(op, 1000) for one in measure(batch)))
    # Only NumPy has negative strides, only some APIs take axis=None, and invalid shapes need a documented error.
    elsewhere = {name for name in VOCABULARY if name.endswith("reversed")} | {"flat"}
    elsewhere |= {name for name in GROUPS["shapes"] if "invalid" in (name, VOCABULARY[name].implies)}
    assert set(VOCABULARY) - seen == elsewhere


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
    case = Case(op, op.complete(attrs), np.float32(data), np.array(indices), np.float32(updates))
    (features,) = measure(case.batch)
    assert set(has.split()) <= features and features.isdisjoint(lacks.split())


def test_a_condition_reads_as_it_is_written():
    condition = Condition.parse(["zero_factor", "reduce=min|max"])
    assert condition.written() == ["reduce=max|min", "zero_factor"]
    assert condition.in_words() == "reduce=max or min, a zero factor"
    assert condition.holds(frozenset(["reduce=min", "zero_factor"])) and not condition.holds(frozenset(["reduce=min"]))
