import json
from pathlib import Path

import numpy as np
import pytest

from xcheck.generate.restate import restatements
from xcheck.oracle.evaluate import answer
from xcheck.porting.agreement import agreement_of, warnings_for
from xcheck.porting.target import Attempt
from xcheck.spec.casefile import StoredCase
from xcheck.spec.formula_case import FormulaCase, load_case
from xcheck.spec.ops import load_op

# op, attributes, and the shapes of data, indices and updates
CALLS = [
    ("take", {"axis": 1}, (2, 3, 4), (2, 5), None),
    ("take", {"axis": -1}, (2, 3), (), None),
    ("take", {"axis": None, "mode": "wrap"}, (2, 3), (2, 2), None),
    ("take", {"axis": 2, "batch_dims": 1}, (2, 4, 3), (2, 5), None),
    ("take", {"axis": 1}, (2, 3), (0,), None),
    ("take_along_axis", {"axis": 1, "index_fit": "corner"}, (4, 3, 3), (2, 5, 2), None),
    ("take_along_axis", {"axis": 1, "index_fit": "broadcast"}, (1, 3, 4), (2, 5, 1), None),
    ("gather_nd", {"batch_dims": 1}, (2, 3, 3, 2), (2, 4, 2), None),
    ("gather_nd", {"index_axis": 0}, (3, 3, 2), (2, 4), None),
    ("scatter", {"axis": 1, "reduce": "mean", "include_self": False}, (2, 3, 2), (2, 2), (2, 2, 2, 2)),
    ("scatter", {"axis": None, "reduce": "max"}, (2, 3), (4,), (4,)),
    ("scatter", {"reduce": "add", "updates_fit": "broadcast"}, (3, 2), (5,), ()),
    ("put_along_axis", {"index_fit": "corner", "updates_fit": "corner"}, (3, 4), (5, 2), (6, 3)),
    ("put_along_axis", {"index_fit": "broadcast", "updates_fit": "broadcast", "reduce": "add"}, (3, 4), (5, 1), (4,)),
    ("scatter_nd", {"reduce": "mul", "index_axis": 0}, (3, 3, 2), (2, 4), (4, 2)),
]


def written(op, **fields):
    return load_case(StoredCase(op, **fields), Path())


@pytest.mark.parametrize(("name", "attrs", "data", "indices", "updates"), CALLS)
def test_every_restatement_has_the_answer_and_gradients_of_the_case(name, attrs, data, indices, updates):
    rng, op = np.random.default_rng(0), load_op(name)

    def values(shape):
        return None if shape is None else np.asarray(rng.integers(1, 50, shape), np.float64)

    case = FormulaCase.of(
        op, op.complete(attrs), values(data), np.asarray(rng.integers(-3, 3, indices)), values(updates)
    )
    wrt = ("data", "updates")[: 1 + op.scatters]
    case = case.changed(**{"cotangent": values(case.geometry.out_shape), "derivative": "backward", "wrt": wrt})
    others = list(restatements(case))[1:]
    assert any(one.case.op.name.endswith("_nd") for one in others)
    for one in others:
        for output, array in answer(one.case).items():
            right = answer(case)[output]
            np.testing.assert_allclose(one.restored(output, array, right.shape), right, strict=True)


def test_rounding_is_no_difference_but_another_winner_is():
    def verdict(case, out):
        attempt = Attempt("api", "", {"out": np.array(out, np.float32)})
        return agreement_of(attempt, case, "backend", answer(case), "torch")

    total = written("scatter", attrs={"reduce": "add"}, data=[0.1], indices=[0, 0], updates=[0.2, 0.3])
    assert verdict(total, np.nextafter(answer(total)["out"], 1, dtype=np.float32)).word == "same"
    assert verdict(total, [0.61]).word == "differs silently"
    race = verdict(written("scatter", data=[1], indices=[0, 0], updates=[7, 8]), [7])
    assert race.word == "differs silently"
    assert race.details == ["result[0] is 7.0, and 8.0 in torch; another of the duplicates wins"]


def test_duplicates_are_warned_of_only_where_the_winner_matters():
    assert "duplicate" in warnings_for(written("scatter", data=[1], indices=[0, 0], updates=[7, 8]))[0]
    for attrs, updates in (({"updates_fit": "broadcast"}, 7), ({"reduce": "add"}, [7, 8])):
        assert not warnings_for(written("scatter", attrs=attrs, data=[1], indices=[0, 0], updates=updates))


@pytest.fixture
def case_file(tmp_path):
    def write(**fields):
        (tmp_path / "case.json").write_text(json.dumps(fields))
        return tmp_path / "case.json"

    return write


def test_a_case_is_shown_on_each_backend_with_gradients_and_known_bugs(xcheck, case_file):
    path = case_file(op="put_along_axis", attrs={"reduce": "mul"}, data=[2], indices=[0], updates=[0])
    trial = json.loads(xcheck("try", path, "-b", "numpy", "-b", "paddle", "--json", status=1).stdout)
    assert {name: one["values"] for name, one in trial["expected"].items()} == {"out": [0], "data": [0], "updates": [2]}
    numpy, paddle = trial["verdicts"]
    assert (numpy["word"], numpy["how"], list(numpy["outputs"])) == ("same", "as scatter_nd", ["out"])
    assert (paddle["word"], paddle["outputs"]["updates"]["values"]) == ("known fault", ["nan"])


def test_an_unspecified_input_is_run_and_a_crash_spoils_nothing(xcheck, case_file):
    path = case_file(op="scatter_nd", data=[1, 2, 3], indices=[[10**9]], updates=[7])
    shown = xcheck("try", path, "-b", "paddle", "-b", "numpy", status=1).stdout
    assert "index 1000000000 is out of bounds for an axis of length 3" in shown
    assert "paddle.index_put · crashes" in shown
    assert "IndexError" in shown.partition("crashes")[2]


def test_agreement_exits_0_and_no_api_at_all_exits_2(xcheck, case_file):
    path = case_file(op="take", data=[[1, 2], [3, 4]], indices=[1])
    assert "[[3., 4.]]" in xcheck("try", path, "-b", "numpy", status=0).stdout
    path = case_file(op="scatter", attrs={"reduce": "mean"}, data=[1], indices=[0], updates=[3])
    assert "no single call does scatter with reduce=mean" in xcheck("try", path, "-b", "numpy", status=2).stdout


def test_a_case_whose_shapes_do_not_fit_is_run(xcheck, case_file):
    path = case_file(op="put_along_axis", data=[1, 2], indices=[0], updates=[7, 8])
    trial = json.loads(xcheck("try", path, "-b", "numpy", "-b", "torch", "--json", status=1).stdout)
    words = {one["api"]: one["word"] for one in trial["verdicts"]}
    assert "do not fit" in trial["error"]
    assert words == {"numpy.put_along_axis": "same", "torch.scatter": "differs silently"}


def test_a_subscript_is_tried_as_it_is_or_by_its_addresses(xcheck, case_file):
    path = case_file(op="subscript", attrs={"key": "::-1, i"}, data=[[1, 2], [3, 4]], operands={"i": [1, 0]})
    backends = ("-bnumpy", "-btorch", "-bpaddle", "-bonnxruntime")
    trial = json.loads(xcheck("try", path, *backends, "--json", status=1).stdout)
    assert trial["expected"]["out"]["values"] == [[4, 3], [2, 1]]
    assert [one["word"] for one in trial["verdicts"]] == ["same", "refused", "known fault", "same"]
    assert trial["verdicts"][-1]["how"] == "by flat addresses"


def test_bad_input_is_named(xcheck, case_file, tmp_path):
    path = case_file(op="take", attrs={"axis": "last"}, data=[1], indices=[0])
    assert "case.json: axis of take must be an integer" in xcheck("try", path, "-b", "numpy", status=2).stderr
    assert "no recording.json" in xcheck("try", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"framework": "torch=./python"}, "unknown backend"),
        ({"format": 2}, "format is 2"),
        ({"sites": [{"origin": {"file": "", "line": 1}, "call": "", "api": "", "cases": ["../x"]}]}, "cases[0]"),
        ({}, "no recorded call"),
    ],
)
def test_a_recording_cannot_name_an_interpreter_or_a_file_outside(xcheck, tmp_path, change, complaint):
    (tmp_path / "recording.json").write_text(json.dumps({"format": 1, "framework": "torch", "version": ""} | change))
    assert complaint in xcheck("try", tmp_path, "-b", "numpy", status=2).stderr


def test_with_no_api_the_nearest_is_named_and_a_dropped_option_shows(xcheck, tmp_path):
    def verdicts(case):
        (tmp_path / "case.json").write_text(json.dumps(case))
        return json.loads(xcheck("try", tmp_path / "case.json", "-b", "tensorflow", "--json").stdout)["verdicts"]

    attrs = {"reduce": "max", "include_self": False}
    (verdict,) = verdicts({"op": "scatter", "attrs": attrs, "data": [0, 0], "indices": [0], "updates": [5]})
    assert verdict["word"] == "no API" and "the nearest is tf.math.unsorted_segment_max" in verdict["details"][1]
    assert verdict["details"][2].startswith("result[1] is -3.4028235e+38, and 0.0 in the spec")
    padded = verdicts({"op": "embedding", "attrs": {"padding_idx": 0}, "data": [[1], [2]], "indices": [0, 1]})
    assert {(one["word"], "no padding_idx" in one["how"]) for one in padded} == {("differs silently", True)}
