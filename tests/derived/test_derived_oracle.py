"""The derived ops against plain loops, finite differences, their own examples and the right values of real bugs."""

import inspect
from itertools import islice
from pathlib import Path

import derived_loops
import msgspec
import numpy as np
import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.loading import load_dialect
from xcheck.derived import drawing, shrinking
from xcheck.derived.any_case import answer, features_of, flow_of, load_case
from xcheck.derived.cases import lower, measure
from xcheck.derived.catalogue import DERIVED_OPS
from xcheck.derived.restate import formula_restatements
from xcheck.derived.shrinking import MOVES
from xcheck.errors import UsageError
from xcheck.generate.plans import recipes
from xcheck.oracle.derivatives import compare_derivative
from xcheck.oracle.values import compare_result
from xcheck.spec.casefile import StoredCase, store_case
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.key import key_text, parse_key
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import GROUPS
from xcheck.testing.narrowing import Narrowing

WHERE = {
    "subscript": {"access": ["read", "write", "fill", "iadd", "accumulate"]},
    "embedding": {"padding": ["row", "zeros"]},
    "embedding_bag": {"reduce": ["add", "mean", "max"], "boundaries": ["starts", "offsets", "rows"]},
    "segment_reduce": {
        "reduce": ["add", "mul", "max", "min", "mean"],
        "boundaries": ["offsets", "starts", "lengths", "ids"],
        "empty_segments": ["identity", "zero"],
    },
}


def case_of(op, **fields):
    return load_case(msgspec.convert({"op": op, **fields}, StoredCase), Path())


def drawn(name, count, without=(), cases=2):
    op, where = DERIVED_OPS[name], WHERE.get(name, {}) | {"dtype": "float64"}
    varied = [one for one in op.attributes if one in where or one == "axis"]
    dialect = Narrowing(op, varied, where, without).dialect(load_dialect("numpy"), "f")
    contract, rng = Contract(dialect, dialect.apis["f"], "0", ["vjp"], "cpu", "eager"), Rng(name)
    stream = recipes(contract.domain, "small", rng, drawing.rates_of(op))
    batches = filter(None, (drawing.draw_batch(op, contract.domain, recipe, cases, rng) for recipe in stream))
    return list(islice((one for one in batches if all(map(is_defined(contract), measure(one)))), count))


def is_defined(contract):
    return lambda features: contract.rule_on(features).status == "defined"


def looped(case, **replaced):
    operands = case.operands | replaced
    function = getattr(derived_loops, case.program.steps[0].op.name)
    arguments = [
        operands[one] if isinstance(one, str) else tuple(operands[at] if isinstance(at, str) else at for at in one)
        for one in case.program.arguments
    ]
    on_offer = case.attrs | {"out_shape": flow_of(case).out_shape[1:]}
    named = [name for name, one in inspect.signature(function).parameters.items() if one.kind == one.KEYWORD_ONLY]
    with np.errstate(all="ignore"):
        return function(*arguments, **{name: on_offer[name] for name in named})


@pytest.mark.parametrize("name", DERIVED_OPS)
def test_the_oracle_agrees_with_plain_loops(name):
    batches = drawn(name, 400)
    assert len(batches) == 400
    for batch in batches:
        actual = np.stack([looped(batch.case(row)) for row in range(len(batch))])
        assert actual.shape == lower(batch).out_shape and compare_result(lower(batch), actual) is None, batch


@pytest.mark.parametrize("name", DERIVED_OPS)
def test_the_gradients_are_the_differences_of_plain_loops(name):
    unsmooth = ["non_finite", "wide_value", "tie", "size>=9", "zero", "full_width_cotangent", "second_backward"]
    cases = [batch.case(0) for batch in drawn(name, 120, unsmooth, cases=1) if batch.derivative == "backward"]
    assert len(cases) > 50
    for case in cases:
        out = looped(case)
        gradients = {}
        for operand in case.wrt:
            steps = [one.reshape(case.shapes[operand]) for one in np.eye(case.operands[operand].size)]
            moved = [np.nan_to_num(looped(case, **{operand: case.operands[operand] + one / 64})) for one in steps]
            slopes = [((one - np.nan_to_num(out)) * 64 * case.cotangent).sum() for one in moved]
            gradients[operand] = np.reshape(slopes or np.zeros(case.shapes[operand]), case.shapes[operand])
        if case.attrs.get("padding_idx") is not None and "data" in gradients:
            gradients["data"][case.attrs["padding_idx"]] = 0
        right = answer(case)
        for operand, gradient in gradients.items():
            np.testing.assert_allclose(right[operand], gradient, rtol=1e-9, atol=1e-7, err_msg=repr(case))


def test_a_wrong_gradient_of_the_weights_or_of_the_padding_is_caught():
    operands = {"offsets": [0, 2], "weights": [5, 7]}
    fields = {"data": [[2], [3]], "indices": [0, 1], "operands": operands, "cotangent": [[1]]}
    flow = flow_of(case_of("embedding_bag", attrs={"padding_idx": 0}, **fields))

    def wrong(data, weights):
        gradients = {"data": np.float32([data]), "weights": np.float32([weights])}
        return list(compare_derivative(flow, np.float32([[[21]]]), gradients))

    assert wrong([[0], [7]], [0, 3]) == []
    assert wrong([[5], [7]], [0, 3]) == ["data"]
    assert wrong([[0], [7]], [0, 1]) == ["weights"]


def test_every_feature_of_the_derived_ops_is_drawn():
    seen = set().union(*(one for name in DERIVED_OPS for batch in drawn(name, 400) for one in measure(batch)))
    wanted = {name for group in ("keys", "masks", "embeddings and segments") for name in GROUPS[group]}
    assert wanted - seen == {"updates_higher_rank"}


@pytest.mark.parametrize("name", DERIVED_OPS)
def test_the_examples_hold_and_a_case_survives_being_stored(name):
    for example in DERIVED_OPS[name].description.examples:
        assert answer(case_of(name, **example.case))["out"].tolist() == example.out
    for case in (batch.case(0) for batch in drawn(name, 60)):
        back = load_case(msgspec.json.decode(msgspec.json.encode(store_case(case)), type=StoredCase), Path())
        assert (back.attrs, back.wrt, features_of(back)) == (case.attrs, case.wrt, features_of(case))


def test_a_restated_subscript_has_the_same_answer():
    restated = 0
    for case in (batch.case(0) for batch in drawn("subscript", 150, ["non_finite", "wide_value", "empty"])):
        right = answer(case)
        for restatement in islice(formula_restatements(case), 1):
            restated += 1
            for name, array in answer(restatement.case).items():
                np.testing.assert_allclose(restatement.restored(name, array, right[name].shape), right[name])
    assert restated > 100


@pytest.mark.parametrize(
    ("key", "data", "out"),
    [
        (":, [1, 0]", [[1, 2], [3, 4]], [[2, 1], [4, 3]]),
        ("::-1, [1, 0]", [[1, 2], [3, 4]], [[4, 3], [2, 1]]),
        ("0, :, [1, 0, 1]", [[[1, 2], [3, 4]]], [[2, 4], [1, 3], [2, 4]]),
        ("None, [True, False]", [1, 2], [[1]]),
    ],
)
def test_the_right_values_of_real_bugs(key, data, out):
    assert answer(case_of("subscript", attrs={"key": key}, data=data))["out"].tolist() == out


def test_integers_first_is_two_subscripts():
    data = np.arange(8).reshape(2, 2, 2)
    case = case_of("subscript", attrs={"key": "1, :, [1, 0, 1]", "order": "integers_first"}, data=data.tolist())
    assert answer(case)["out"].tolist() == data[1][:, [1, 0, 1]].tolist()


def test_one_of_the_sums_wins_under_iadd():
    flow = flow_of(case_of("subscript", attrs={"key": "[0, 0]", "access": "iadd"}, data=[1], updates=[10, 20]))
    assert [compare_result(flow, np.float32([[one]])) is None for one in (11, 21, 31, 20)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("op", "fields", "feature"),
    [
        ("scatter_nd", {"data": np.zeros((2, 3, 2)).tolist(), "indices": [[[0]]], "updates": [5]}, "low_rank_updates"),
        ("subscript", {"attrs": {"key": "0, 0"}, "data": [1]}, "invalid_tuple"),
        ("subscript", {"attrs": {"key": "::0"}, "data": [1]}, "invalid_key"),
        ("subscript", {"attrs": {"key": "[0, 0], [0, 0, 0]"}, "data": [[1]]}, "index_mismatch"),
        ("subscript", {"attrs": {"key": "m"}, "data": [1, 2], "operands": {"m": [True]}}, "mask_mismatch"),
        ("masked_scatter", {"data": [1, 2], "operands": {"mask": [True, True]}, "updates": [1]}, "short_updates"),
        ("segment_reduce", {"data": [1, 2], "operands": {"offsets": [0, 3]}}, "invalid_boundaries"),
    ],
)
def test_invalid_input_has_no_answer(op, fields, feature):
    case = case_of(op, **fields)
    assert feature in features_of(case)
    with pytest.raises(InvalidShapes):
        answer(case)


@pytest.mark.parametrize("text", ["()", "0", "::-1, i, None", "..., [[1, -2]], :3", "-1:5:2, [True]"])
def test_a_key_reads_back_as_it_is_written(text):
    assert key_text(parse_key(text)) == text


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("__import__('os').abort()", "cannot be in a key"),
        ("0][1", "between the brackets"),
        ("", "between the brackets"),
        ("(" * 300, "between the brackets"),
        ("1.5", "cannot be in a key"),
        ("i:", "cannot be in a key"),
        ("[[0], [0, 1]]", "different lengths"),
        ("9" * 30, "cannot be in a key"),
        ("0," * 6000, "past the limit"),
        ("data", "another name"),
        ("i", "needs i"),
        (3, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_key_is_named(key, said):
    with pytest.raises(UsageError, match=said):
        case_of("subscript", attrs={"key": key}, data=[1])


def test_shrinking_passes_over_a_plainer_key_that_selects_too_much():
    data, i = {"shape": [5000, 1], "repeat": [1]}, {"shape": [5000], "repeat": [0]}
    case = case_of("subscript", attrs={"key": "0, i"}, data=data, operands={"i": i})
    keys = {one.attrs["key"] for one in MOVES[1](case, None)}
    assert "0, :" in keys and ":, i" not in keys


def test_narrow_indices_shrink_on_an_axis_that_is_longer_than_their_range():
    data, i = {"shape": [257], "repeat": [1]}, {"dtype": "int8", "values": [100]}
    case = case_of("subscript", attrs={"key": "i"}, data=data, operands={"i": i})
    assert {one.operands["i"].item() for one in shrinking._selectors(case, None)} == {0, 1, 100}


def test_a_small_case_that_asks_for_too_much_is_refused():
    operands = {name: {"shape": shape, "repeat": [0]} for name, shape in (("i", [10**5, 1]), ("j", [10**5]))}
    with pytest.raises(UsageError, match="past the limit"):
        case_of("subscript", attrs={"key": "i, j"}, data=[[1]], operands=operands)
