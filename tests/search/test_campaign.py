"""Blind campaigns on the real frameworks."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from backend_reports import assert_reproduces, new_findings

from xcheck.spec.conditions import Condition

pytestmark = pytest.mark.slow

FIVE = ("numpy", "torch", "tensorflow", "paddle", "mxnet")


BACKENDS = [part for name in FIVE for part in ("-b", name)]
# Each gets its default search. All the others together would take this suite several minutes.
WITH_BUGS = (
    *("paddle.put_along_axis", "paddle.index_select", "paddle.Tensor.__getitem__", "torch.scatter_reduce"),
    *("torch.take_along_dim", "tf.gather_nd", "tf.scatter_nd", "mxnet.nd.gather_nd"),
)


@pytest.fixture(scope="module")
def demo(campaign):
    return campaign(*BACKENDS[2:], *(part for name in WITH_BUGS for part in ("--api", name)))


def found(report, api, kind, *trigger):
    wanted = Condition.parse(trigger)
    return [
        finding
        for finding in report["findings"]
        if (finding["api"], finding["kind"]) == (api, kind) and wanted.holds(frozenset(finding["features"]))
    ]


def test_the_real_bugs_are_found_one_each(demo):
    _, report = demo
    bugs = [
        found(report, "paddle.put_along_axis", "gradient", "reduce=mul", "zero_factor"),
        found(report, "paddle.put_along_axis", "value", "index_broadcast", "index_longer"),
        found(report, "paddle.put_along_axis", "gradient", "updates_corner"),
        found(report, "paddle.index_select", "gradient", "negative_index"),
        found(report, "torch.scatter_reduce", "gradient", "excluded_tie"),
        found(report, "torch.scatter_reduce", "gradient", "reduce=mul", "updates_corner"),
        found(report, "tf.gather_nd", "gradient", "scalar_index"),
        found(report, "mxnet.nd.gather_nd", "gradient", "negative_index"),
        found(report, "torch.take_along_dim", "accepts_invalid", "outside_index"),
        found(report, "tf.gather_nd", "rejects_valid", "empty_data"),
        found(report, "paddle.Tensor.__getitem__", "crash", "negative_step", "advanced_key"),
    ]
    assert [len(findings) for findings in bugs] == [1] * len(bugs)
    assert len({findings[0]["id"] for findings in bugs}) == len(bugs)
    assert any("data_view" in one["trigger"] for one in report["findings"] if one["op"] == "subscript")
    assert "torch.scatter_reduce" in bugs[0][0]["agree"]


def test_all_that_is_found_is_known_and_minimal(demo):
    _, report = demo
    assert new_findings(report) == []
    steady = [one for one in report["findings"] if not one["flaky"] and one["op"] != "subscript"]
    for finding in steady:
        if not any(term.startswith(("size>=", "contention")) for term in finding["trigger"]):
            operands = [finding["case"].get(name) for name in ("data", "indices", "updates")]
            assert all(np.prod(one["shape"]) <= 8 for one in operands if one), finding["case"]


def test_a_refused_dtype_that_the_docs_list_is_one_finding_and_comes_last(demo):
    _, report = demo
    refusals = [one for one in report["findings"] if one["symptom"] == "refused_dtype"]
    assert refusals == report["findings"][-len(refusals) :]
    apis = [one["api"] for one in refusals]
    assert {"tf.scatter_nd", "paddle.index_select", "paddle.put_along_axis"} <= set(apis) and len(set(apis)) == len(
        apis
    )


def test_a_crash_s_reproducer_ends_at_once_and_leaves_no_child(demo, python_of):
    folder, report = demo
    (finding,) = found(report, "paddle.put_along_axis", "gradient", "negative_index")
    script = subprocess.Popen([python_of("paddle"), folder / finding["reproducer"]], start_new_session=True)
    assert script.wait(60) == 1
    with pytest.raises(ProcessLookupError):
        os.killpg(script.pid, 0)


def test_every_api_gets_defined_cases_and_counts_its_features(campaign):
    _, report = campaign(*BACKENDS, "--cases", "12")
    assert new_findings(report) == []
    ran = [result for result in report["results"] if not result["skipped"]]
    assert {result["backend"] for result in ran} == set(FIVE) and len(ran) > 130
    for result in ran:
        assert result["statuses"]["defined"] > 0 and not result["shortfall"], result["api"]
        assert result["unreached"] and result["features"].keys().isdisjoint(result["unreached"])


def test_reproducers_stand_alone_and_fail(demo, python_of):
    folder, report = demo
    # One of each sort for each backend, since every script pays for importing its framework.
    sorts = {(one["backend"], one["kind"], one["symptom"]): one for one in report["findings"] if one["kind"] != "hang"}
    for finding in sorts.values():
        assert "import xcheck" not in finding["script"]
        assert_reproduces(python_of(finding["backend"]), folder, finding)


def test_replay_and_bug_reports(demo, xcheck):
    folder, report = demo
    (finding,) = found(report, "paddle.put_along_axis", "gradient", "zero_factor")
    assert "1 of 1 still failing" in xcheck("replay", folder, finding["id"], status=1).stdout
    assert "Did you mean" in xcheck("replay", folder, finding["id"][:-1] + "x", status=2).stderr
    text = xcheck("report", folder, "--format", "markdown", status=0).stdout
    assert finding["script"].strip() in text and "paddle 3.3.1" in text and "**Expected:**" in text


def test_a_fixed_bug_is_found_in_the_old_release_only(campaign, python_of, xcheck):
    folder, report = campaign("-b", "paddle@2.6.2", "--api", "paddle.gather", "--cases", "400")
    finding, *_ = [one for one in report["findings"] if "negative_axis" in one["trigger"]]
    script = folder / finding["reproducer"]
    statuses = [
        subprocess.run([python_of(one), script], capture_output=True).returncode for one in ("paddle@2.6.2", "paddle")
    ]
    assert statuses == [1, 0]
    assert "passes on paddle" in xcheck("replay", folder, finding["id"], "-b", "paddle", status=0).stdout


def test_a_gradient_that_doubles_in_a_second_backward_pass(campaign):
    _, report = campaign("-b", "mxnet@1.5.1", "--api", "nd.take", "--cases", "400")
    assert found(report, "mxnet.nd.take", "gradient", "second_backward", "leading_axes")


def test_an_abort_on_invalid_updates_is_found_in_an_old_release(campaign):
    _, report = campaign("-b", "tensorflow@2.19.0", "--api", "tf.tensor_scatter_nd_max")
    assert found(report, "tf.tensor_scatter_nd_max", "crash", "low_rank_updates")


def test_mxnet_2_adds_index_add_with_broadcast_gradients(campaign):
    _, report = campaign("-b", "mxnet@2.0.0b1", "--api", "npx.index_add", "--api", "npx.index_update", "--cases", "400")
    for result in report["results"]:
        assert result["version"].startswith("2.0") and result["gradients"] > 50
        assert result["features"]["updates_broadcast"] > 20
    assert len(report["results"]) == 2


def test_a_run_of_huge_cases_finds_what_only_large_data_shows(xcheck, tmp_path):
    (tmp_path / "vendor.py").write_text(
        "import numpy as np\nright = np.take\n"
        "def wrong(data, *rest, **options):\n"
        "    out = right(data, *rest, **options)\n"
        "    return np.zeros_like(out) if data.size >= 2**31 else out\n"
        "np.take = wrong\n"
    )
    run = "run", "-b", "numpy", "--api", "numpy.take", "--size", "huge"
    assert "No bugs found" in xcheck(*run, cwd=tmp_path, status=0).stdout
    xcheck(*run, "--import", "vendor", "--out", "out", cwd=tmp_path, env={"PYTHONPATH": "."}, status=1)
    (finding,) = json.loads((tmp_path / "out" / "report.json").read_text())["findings"]
    assert "offset>=2^31" in finding["trigger"]


def test_a_baseline_from_start_to_stale(xcheck, tmp_path):
    plugin = tmp_path / "vendor.py"
    plugin.write_text(
        "import numpy as np\nright = np.take_along_axis\n"
        "def wrong(data, indices, axis):\n"
        "    right(data, indices, axis)  # raises where it should\n"
        "    return right(data, indices * (axis >= 0), axis)\n"
        "np.take_along_axis = wrong\n"
    )
    env = {"PYTHONPATH": str(tmp_path)}
    baseline = tmp_path / "known.toml"
    baseline.write_text("# Ours. Keep this line.\nformat = 1\n")
    run = ("run", "-b", f"numpy={sys.executable}", "--api", "take_along_axis", "--cases", "600", "--baseline", baseline)
    buggy = (*run, "--import", "vendor")
    assert "a negative axis" in xcheck(*buggy, cwd=tmp_path, env=env, status=1).stdout
    assert "added 1 finding" in xcheck(*buggy, "--update-baseline", cwd=tmp_path, env=env, status=0).stdout
    assert 'trigger = ["negative_axis"]' in baseline.read_text()
    assert "(known)" in xcheck(*buggy, cwd=tmp_path, env=env, status=0).stdout
    xcheck(*buggy, "--strict", cwd=tmp_path, env=env, status=1)
    assert "No longer fails" in xcheck(*run, cwd=tmp_path, status=0).stdout
    assert "dropped 1 stale" in xcheck(*run, "--update-baseline", cwd=tmp_path, status=0).stdout
    assert "negative_axis" not in baseline.read_text() and "Keep this line" in baseline.read_text()
