import subprocess

import pytest
from backend_reports import behaviours, new_findings


def test_a_blind_run_finds_the_race_in_scatter_nd(campaign, python_of, tmp_path):
    # With 16-bit floats the same shapes crash now and then, which takes a minute to diagnose.
    (tmp_path / "dialect.toml").write_text('extends = "onnxruntime"\ndtypes = ["float32", "float64", "int64"]')
    backend = f"{tmp_path}={python_of('onnxruntime')}"
    # On a busy machine the threads may never meet, so another search gets its chance.
    runs = (campaign("-b", backend, "--api", "ScatterND", "--cases", 600, "--seed", seed) for seed in range(8))
    found = ((folder, one) for folder, report in runs for one in report["findings"] if one["kind"] == "value")
    for folder, finding in found:
        assert "contention" in finding["features"]
        script = subprocess.run([python_of("onnxruntime"), folder / finding["reproducer"]], capture_output=True)
        if script.returncode:
            assert b"AssertionError" in script.stderr, script.stderr
            return
    pytest.fail("no search found the race with a script that shows it")


def test_every_operator_runs_with_no_false_alarm(campaign):
    _, report = campaign("-b", "onnxruntime", "--cases", 200)
    assert [one["cases"] for one in report["results"]] == [200] * 5
    assert new_findings(report) == []
    for one in report["results"]:
        seen = behaviours(report, one["api"])
        assert (seen["negative index"], seen["index past the end"]) == ("wraps", "raises")
    assert behaviours(report, "onnxruntime.Gather")["bfloat16 values"] == "accepts"


def test_a_missing_provider_is_an_error_and_no_run_on_the_cpu(xcheck, python_of, tmp_path):
    backend = f"onnxruntime={python_of('onnxruntime')}"
    done = xcheck("run", "-b", backend, "--device", "cuda", "--out", tmp_path, status=2)
    assert "no CUDAExecutionProvider" in " ".join(done.stderr.split())
