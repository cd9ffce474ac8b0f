"""ONNX Runtime's GPU shaders, run on lavapipe."""

import json
import os
from pathlib import Path

import pytest
from backend_reports import finding_with, new_findings

DRIVER = Path(__file__).parents[2] / ".venvs/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json"
WEBGPU = ("-b", "onnxruntime", "--device", "webgpu")


@pytest.fixture
def lavapipe():
    if not DRIVER.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("lavapipe is missing; `make test` says how to get it")
    return os.environ | {"VK_ICD_FILENAMES": str(DRIVER)}


def test_a_run_names_the_software_adapter_and_compares_with_the_cpu(xcheck, lavapipe, tmp_path):
    done = xcheck("run", *WEBGPU, "--api", "ScatterND", "--cases", 400, "--out", tmp_path, env=lavapipe, status=0)
    report = json.loads((tmp_path / "report.json").read_text())
    assert new_findings(report) == [] and finding_with(report, "onnxruntime.ScatterND", "empty_tuple")
    assert "llvmpipe" in str(report["devices"]) and "software" in str(report["devices"])
    assert report["results"][0]["on_cpu"] and "Against the CPU" in done.stdout


def test_try_and_diff_and_bench_run_there(xcheck, lavapipe, tmp_path):
    (tmp_path / "case.json").write_text('{"op": "take", "data": [5, 6, 7], "indices": [2, 0]}')
    (verdict,) = json.loads(xcheck("try", tmp_path / "case.json", *WEBGPU, "--json", env=lavapipe).stdout)["verdicts"]
    assert verdict["outputs"]["out"]["values"] == [7, 5]
    sides = ("onnxruntime", "onnxruntime", "--device", "cpu", "--device", "webgpu")
    assert "clamps" in xcheck("diff", *sides, "--op", "scatter_nd", env=lavapipe).stdout
    workload = ("-w", "embedding", "--size", "small", "--out", tmp_path / "bench")
    assert "software" in xcheck("bench", *WEBGPU, *workload, env=lavapipe, status=0).stdout


def test_a_missing_driver_is_an_error_with_its_remedy(xcheck, tmp_path):
    env = os.environ | {"VK_ICD_FILENAMES": str(tmp_path / "none.json")}
    done = xcheck("run", *WEBGPU, "--out", tmp_path / "report", env=env, status=2)
    assert "mesa-lavapipe" in done.stderr
