"""A small blind run of each backend that converts, and of the runtimes that they end in."""

import json

import pytest
from backend_reports import assert_reproduces, finding_with, new_findings

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("backend", "api", "cases", "features", "stage"),
    [
        ("openvino", "openvino.Gather", 200, ["empty"], ""),
        ("paddle-onnx", "paddle.put_along_axis", 48, ["reduce=mul"], "paddle2onnx"),
        ("tensorflow-onnx", "tf.scatter_nd", 24, ["duplicate_index"], "tf2onnx"),
        ("tensorflow-litert", "tf.tensor_scatter_nd_update", 24, ["duplicate_index"], "LiteRT"),
        ("torch-openvino", "torch.Tensor.__getitem__", 24, ["negative_index"], "OpenVINO"),
    ],
)
def test_a_blind_run_finds_a_real_fault_and_its_stage(campaign, python_of, backend, api, cases, features, stage):
    folder, report = campaign("-b", backend, "--api", api, "--cases", cases)
    finding = finding_with(report, api, *features)
    assert (finding["symptom"], finding["stage"], new_findings(report)) == ("wrong", stage, [])
    assert_reproduces(python_of(backend), folder, finding)


def test_what_cannot_be_converted_is_counted_and_is_no_finding(xcheck, tmp_path):
    arguments = ("-b", "torch-openvino", "--api", "torch.index_reduce", "--cases", 8, "--out", tmp_path)
    done = xcheck("run", *arguments, status=2)  # nothing else was checked
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["findings"] == [] and sum(report["results"][0]["unconverted"].values()) >= 8
    assert "cannot convert" in done.stdout and "cannot convert" in (tmp_path / "summary.md").read_text()
