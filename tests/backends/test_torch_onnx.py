import json

import pytest
from backend_reports import assert_reproduces

pytestmark = pytest.mark.slow


def test_a_blind_run_finds_the_exported_mean_and_its_reproducer_fails(campaign, python_of):
    folder, report = campaign("-b", "torch-onnx", "--api", "torch.scatter_reduce")
    assert [finding["trigger"] for finding in report["findings"] if not finding["known"]] == []
    mean = next(one for one in report["findings"] if one["kind"] == "value" and "reduce=mean" in one["trigger"])
    assert "_Exports" not in mean["script"]
    assert_reproduces(python_of("torch-onnx"), folder, mean)


def test_a_length_that_tracing_fixes_is_exported_again(xcheck, tmp_path):
    """take_along_dim's model holds the length of its axis as a constant, and this index broadcasts too."""
    case = {"op": "take_along_axis", "attrs": {"index_fit": "broadcast"}, "data": [[1, 2], [3, 4], [5, 6]]}
    (tmp_path / "case.json").write_text(json.dumps(case | {"indices": [[2]]}))
    (verdict,) = json.loads(xcheck("try", tmp_path / "case.json", "-b", "torch-onnx", "--json").stdout)["verdicts"]
    assert (verdict["api"], verdict["outputs"]["out"]["values"]) == ("torch.take_along_dim", [[5, 6]])
