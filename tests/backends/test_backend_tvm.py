import pytest
from backend_reports import assert_reproduces, behaviours, finding_with, new_findings

pytestmark = pytest.mark.slow

TAKE, SCATTER_ELEMENTS = "tvm.relax.op.take", "tvm.relax.op.scatter_elements"


def test_a_blind_run_finds_the_gradient_of_take_wrong_on_a_negative_axis(campaign, python_of):
    folder, report = campaign("-b", "tvm", "--api", TAKE, "--cases", 500)
    assert new_findings(report) == []
    assert_reproduces(python_of("tvm"), folder, finding_with(report, TAKE, "negative_axis", phase="backward"))


def test_a_blind_run_finds_scatter_elements_wrong_on_a_corner(campaign, python_of):
    folder, report = campaign("-b", "tvm", "--api", SCATTER_ELEMENTS)
    assert new_findings(report) == []
    assert_reproduces(python_of("tvm"), folder, finding_with(report, SCATTER_ELEMENTS, "index_corner", "rank>=3"))


def test_the_other_operators_run_with_no_false_alarm(campaign):
    ops = "--op", "take_along_axis", "--op", "gather_nd", "--op", "scatter_nd"
    _, report = campaign("-b", "tvm", *ops, "--cases", 100)
    assert [one["cases"] for one in report["results"]] == [100] * 4
    assert new_findings(report) == []
    assert behaviours(report, "tvm.relax.op.gather_elements")["index past the end"] in ("garbage", "dies")


def test_a_missing_device_is_an_error(xcheck, python_of, tmp_path):
    done = xcheck("run", "-b", f"tvm={python_of('tvm')}", "--device", "cuda:99", "--out", tmp_path, status=2)
    assert "no such device" in " ".join(done.stderr.split())
