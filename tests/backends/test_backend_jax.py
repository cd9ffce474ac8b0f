import pytest
from backend_reports import assert_reproduces, behaviours, finding_with, new_findings

from xcheck.backends.loading import load_dialect

pytestmark = pytest.mark.slow


def test_a_blind_run_finds_that_take_cuts_an_index_to_32_bits(campaign, python_of):
    folder, report = campaign("-b", "jax", "--api", "jax.numpy.take")
    assert new_findings(report) == []
    finding = finding_with(report, "jax.numpy.take", "index_beyond_32_bits")
    assert_reproduces(python_of("jax"), folder, finding)


def test_the_probes_show_where_jax_differs(campaign):
    _, report = campaign("-b", "jax", "--api", "jax.Array.at", "--cases", 40)
    assert new_findings(report) == []
    seen = behaviours(report, "jax.Array.at")
    assert seen["gradient of duplicates under assignment"] == "last writer only"
    assert seen["NaN update under max"] == "wins"
    assert seen["index past the end"] == "drops"
    assert seen["float64 values"] == seen["int64 values"] == "accepts"


def test_every_api_runs_under_jit_with_no_false_alarm(campaign):
    _, report = campaign("-b", "jax", "--mode", "compiled", "--cases", 30)
    compiled = [name for name, api in load_dialect("jax").apis.items() if api.modes is None]
    assert {one["api"]: one["cases"] for one in report["results"]} == dict.fromkeys(compiled, 30)
    assert sum(one["gradients"] for one in report["results"]) > 20
    assert new_findings(report) == []


def test_a_missing_device_is_an_error(xcheck, python_of, tmp_path):
    arguments = "-b", f"jax={python_of('jax')}", "--api", "jax.numpy.take", "--device", "cpu:99"
    assert "cannot run on cpu:99" in xcheck("run", *arguments, "--out", tmp_path, status=2).stderr
