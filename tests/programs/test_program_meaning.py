"""What a program means, and its text."""

from itertools import islice
from pathlib import Path

import msgspec
import pytest

from xcheck.backends.loading import load_dialect
from xcheck.errors import UsageError
from xcheck.porting.program_trial import right_outputs
from xcheck.programs.answer import answer
from xcheck.programs.operands import index_needs
from xcheck.programs.parsing import load_case
from xcheck.programs.steps import KINDS
from xcheck.search.steering import Steering
from xcheck.spec.casefile import StoredCase, store_case
from xcheck.spec.rng import Rng
from xcheck.subject.built_in import subject_for
from xcheck.subject.protocol import Implementation


def case_of(*lines, cotangent=None, **operands):
    fields = {"op": "program", "program": list(lines), "operands": operands, "cotangent": cotangent}
    return load_case(msgspec.convert(fields, StoredCase), Path())


def outputs(*lines, **operands):
    return {name: array.tolist() for name, array in right_outputs(case_of(*lines, **operands)).items()}


def test_a_sum_in_place_reads_the_flipped_array_as_it_was():
    given = {"t": [[1, 1], [2, 2], [3, 3], [4, 4]], "i": [1], "v": 20}
    assert outputs("t[i] = v", "t += flip(t, 0)", **given) == {"t": [[5, 5], [23, 23], [23, 23], [5, 5]]}


def test_a_scatter_of_its_own_target_reads_the_target_as_it_was():
    assert outputs("u = t + 1", "w = index_put(u, [1, 1], u, reduce='add')", t=[[1, 2], [3, 4]]) == {
        "w": [[2, 3], [10, 13]]
    }


def test_a_write_through_a_view_changes_the_operand():
    assert outputs("a = transpose(x)[1]", "a[i] = 9", x=[[1, 2], [3, 4]], i=[-1])["x"] == [[1, 2], [3, 9]]


def test_a_gradient_follows_products_overwrites_and_repeated_reads():
    lines = "a = x * v", "a[0] = 7", "b = take(a, [1, 1, 0, 2])"
    got = outputs(*lines, x=[2, 3, 4], v=[5, 6, 7], cotangent=[1, 10, 100, 1000])
    assert got == {"b": [18, 18, 7, 28], "d/x": [0, 66, 7000], "d/v": [0, 33, 4000]}


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["x[[0, 0]] = v"], "one place twice"),
        (["a = x[[5]] + v"], "out of bounds"),
        (["a = x * 0.1 + v"], "not exact"),
        (["x[1:] = x[:-1]", "x += v"], "same memory"),
        (["a = expand(x, [2, 2])", "a += v"], "expanded"),
        (["a = x + v", "b = reshape(a, [-1])", "b[0] = 1", "return a"], "whether a reshape is a view"),
        (["a = expand(x, [99999, 99999, 2]) + v"], "past the limit"),
        (["a = take(x, v, axis=1)"], "indices must be integers"),
        (["a = flip(x, axis=3) + v"], "has no axis 3"),
        (["a = flipp(x) + v"], "Did you mean 'flip'"),
        (["x = x + v"], "names an array already"),
        (["a = x + y"], "needs y"),
        (["a = x +"], "not Python"),
        (["import os", "a = x + v"], "a line is"),
        (["a = __import__('os').getpid() + x + v"], "is no step"),
        (["a = x + v", "return b"], "name to return"),
        (["a = cast(x + v, dtype=\"float32'); exit(); ('\")"], "unknown dtype"),
    ],
)
def test_a_program_without_one_meaning_is_refused_with_the_cause(lines, said):
    with pytest.raises(UsageError, match=said):
        outputs(*lines, x=[1, 2], v={"dtype": "float32", "values": [3, 4]})


def test_booleans_in_a_key_are_not_taken_for_indices():
    with pytest.raises(UsageError, match="For a mask, use masked_fill"):
        outputs("x[m] = 9", x=[1, 2], m=[True, False])
    assert outputs("masked_fill_(x, m, 9)", x=[1, 2], m=[True, False]) == {"x": [9, 2]}


@pytest.fixture(scope="module")
def draws():
    dialect, rng = load_dialect("torch"), Rng("programs")
    api = dialect.apis["torch.program:gradients"]
    subject = subject_for(Implementation(dialect, api, "2.13.0", frozenset(["vjp"]), "cpu", "compiled"))
    return list(islice(subject.stream("all", rng, Steering(rng)), 500))


def test_a_drawn_program_means_the_same_once_it_is_stored(draws):
    for case in (draw.batch.case(0) for draw in draws[::2]):
        again = load_case(msgspec.json.decode(msgspec.json.encode(store_case(case)), type=StoredCase), Path())
        assert (again.program.text, again.attrs, again.program.roles) == (
            case.program.text,
            case.attrs,
            case.program.roles,
        )
        assert answer(again.batch).features == answer(case.batch).features
        assert str(right_outputs(again)) == str(right_outputs(case))


def test_every_step_and_kind_of_operand_is_drawn(draws):
    assert {step.op.name for draw in draws for step in draw.batch.program.steps} == set(KINDS)
    features = frozenset().union(*(one for draw in draws for one in draw.features))
    assert features >= {
        "constant_array",
        "made_array",
        "other_lengths",
        "write_through_view",
        "backward",
        "negative_index",
    }


def test_an_array_that_also_reaches_take_through_another_step_is_never_negative():
    lines = "j = flip(i)", "b = take(x, j)", "c = index_put(x, i, b, reduce='add')", "d = index_put(c, k, b)"
    program = case_of(*lines, x=[1, 2, 3], i=[0, 1], k=[0, 1]).program
    needs = index_needs(program, dict.fromkeys("ijk", 3))
    assert {name for name, one in needs.items() if one.may_be_negative} == {"k"}
