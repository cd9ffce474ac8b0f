"""The two backends in examples/, which are folders and need no install."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["onnx_runtime", "vendor_build"])
def test_each_is_under_30_lines(name):
    assert sum(len(file.read_text().splitlines()) for file in (EXAMPLES / name).glob("*.*")) < 30


def test_a_runtime_supplies_only_load(campaign):
    _, report = campaign("-b", EXAMPLES / "onnx_runtime", "--api", "reference.Gather", "--cases", 100)
    assert (report["findings"], report["results"][0]["cases"]) == ([], 100)


def test_a_build_inherits_the_adapter_and_ships_its_own_known_findings(xcheck, tmp_path):
    apis = ("--api", "numpy.take", "--api", "numpy.take_along_axis")
    xcheck("run", "-b", EXAMPLES / "vendor_build", *apis, "--cases", 600, "--out", tmp_path, status=0)
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert {one["api"] for one in findings if "drops the sign" in one["reason"]} == {"numpy.take_along_axis"}
