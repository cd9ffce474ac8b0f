"""A large case that is judged in parts gets the answer and the verdict of the whole."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings

import xcheck
from xcheck.backends.contract import Ruling
from xcheck.generate import features
from xcheck.oracle import parts
from xcheck.oracle.comparison import equal
from xcheck.oracle.evaluate import answer, right_outputs
from xcheck.oracle.flow import Reading, lower
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.ops import CHOICES, load_op, op_names
from xcheck.subject.common.outputs import wrong_outputs

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def split_everything(patch):
    for module in (parts, features):
        patch.setattr(module, "LEAST_SPLIT", 1)
        patch.setattr(module, "PART_ELEMENTS", 3)


def passes(batch, outputs):
    def is_right(part, own):
        return not wrong_outputs(part, own, Ruling("defined"), lambda one, _: lower(one))

    return parts.passes_in_parts(batch, outputs, is_right)


@pytest.mark.parametrize("op", op_names())
def test_the_parts_give_the_answer_and_the_features_of_the_whole(op):
    spec = load_op(op)
    where = {name: list(CHOICES[name]) for name in spec.attributes if name in CHOICES}

    @settings(SEEDED, max_examples=60)
    @given(xcheck.strategies.cases(op, where=where, without=["empty"]))
    def agrees(example):
        case = FormulaCase.of(spec, example.attrs, example.data, example.indices, example.updates)
        if case.dtype.inexact and case.attrs["mode"] == "raise":
            cotangent = np.arange(example.expected.size).reshape(example.expected.shape).astype(case.data.dtype)
            case = case.changed(cotangent=cotangent, derivative="backward", wrt=tuple(case.program.having("values")))
        whole, measured = right_outputs(lower(case.batch)), features.measure(case.changed().batch)
        with pytest.MonkeyPatch.context() as patch:
            split_everything(patch)
            assume(parts.parts_of(case.batch) is not None)
            assert features.measure(case.batch) == measured
            assert all(equal(one, whole[name]).all() for name, one in answer(case).items())
            phases = {name: "forward" if name == "out" else "backward" for name in whole}
            assert passes(case.batch, {f"{phases[name]}/{name}": one[None] for name, one in whole.items()})

    agrees()


@pytest.mark.parametrize("op", ["take", "scatter"])
def test_any_wrong_element_fails_whether_an_index_names_it_or_not(op, monkeypatch):
    split_everything(monkeypatch)
    spec, data, indices = load_op(op), np.arange(60.0).reshape(30, 2), np.array([28, 1, 1, 2, 3])
    operands = (np.ones((5, 2)), data + 1) if spec.scatters else (None, np.ones((5, 2)))
    attrs, wrt = spec.complete({"reduce": "add"} if spec.scatters else {}), ("data", "updates")[: 1 + spec.scatters]
    case = FormulaCase.of(spec, attrs, data, indices, *operands, "backward", wrt)
    right = {f"{'forward' if name == 'out' else 'backward'}/{name}": one[None] for name, one in answer(case).items()}
    assert passes(case.batch, right)
    for name, stack in right.items():
        assert not passes(case.batch, right | {name: stack[:, 1:]})
        for position in range(stack.size):
            wrong = stack + (np.arange(stack.size) == position).reshape(stack.shape)
            assert not passes(case.batch, right | {name: wrong}), (name, position)


def test_the_parts_read_a_negative_index_as_the_api_does(monkeypatch):
    split_everything(monkeypatch)
    batch = FormulaCase.of(load_op("take"), load_op("take").complete({}), np.arange(5.0), np.array([-1, 2])).batch
    for behaviour, out in (("wraps", [[4, 2]]), ("clamps", [[0, 2]])):
        (part,) = parts.parts_of(batch, Reading(behaviour, "fills"))
        assert part.batch.indices.tolist() == out
    assert parts.parts_of(batch, Reading("drops", "drops")) is None


def test_a_scatter_of_a_few_rows_takes_the_memory_of_a_copy():
    data = np.zeros((10_000, 100), np.float32)
    xcheck.evaluate("scatter", data[:2], [1], data[:1])
    tracemalloc.start()
    out = xcheck.evaluate("scatter", data, [3, 9_999, 3], np.ones((3, 100), np.float32), reduce="add")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * data.nbytes and (out[3, 0], out[-1, 0], out.sum()) == (2, 1, 300)
