"""What only a real driver shows: forks, device-side asserts, and where a result lies."""

import json
import os
import sys

import pytest
from backend_reports import assert_reproduces, behaviours, finding_with
from gpus import FRAMEWORKS, require_gpu

from xcheck.backends.backend import resolve
from xcheck.backends.requests import outputs_of
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.triage.examples import stored_case

TAKES = {"torch": "torch.take", "jax": "jax.numpy.take", "cupy": "cupy.take"}
PLANTED = """
import {module} as library
right = library.take
library.take = lambda data, indices, *others, **named: {result}
"""
WRONG_IF_DETERMINISTIC = """
import torch
right = torch.index_copy
torch.index_copy = lambda *given: right(*given)[None if torch.are_deterministic_algorithms_enabled() else ...]
"""
ON_THE_HOST = {"torch": "{}.cpu()", "jax": "__import__('jax').device_put({}, __import__('jax').devices('cpu')[0])"}


@pytest.fixture
def run_take(xcheck, tmp_path, monkeypatch):
    """Searches a framework's take, whose `result` is replaced."""

    def run(name, result, status):
        require_gpu(name)
        (tmp_path / "vendor.py").write_text(PLANTED.format(module=TAKES[name].removesuffix(".take"), result=result))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        options = "--device", "cuda:0", "--import", "vendor", "--cases", 1, "--size", "small"
        return xcheck("run", "-b", name, "--api", TAKES[name], *options, "--out", tmp_path / "out", status=status)

    return run


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_hidden_gpu_is_an_error_with_a_remedy(xcheck, tmp_path, name):
    require_gpu(name)
    run = "run", "-b", name, "--api", TAKES[name], "--device", "cuda", "--out", tmp_path
    said = xcheck(*run, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, status=2).stderr
    assert "cannot run on cuda" in said and "CUDA_VISIBLE_DEVICES" in said


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_result_on_the_host_ends_the_run(run_take, name):
    result = ON_THE_HOST.get(name, "{}.get()").format("right(data, indices, *others, **named)")
    assert "a result is on" in run_take(name, result, status=2).stderr


def test_a_planted_bug_is_found_and_reproduced(run_take, tmp_path):
    run_take("torch", "right(data, indices)[None if data.is_cuda else ...]", status=1)
    finding = finding_with(json.loads((tmp_path / "out" / "report.json").read_text()), "torch.take")
    assert (finding["device"], finding["kind"]) == ("cuda:0", "shape")
    assert_reproduces(sys.executable, tmp_path / "out", finding)


def test_a_search_goes_on_after_a_device_side_assert(campaign):
    require_gpu("torch")
    _, report = campaign("-b", "torch", "--api", "torch.gather", "--device", "cuda", "--cases", 100)
    assert behaviours(report, "torch.gather")["index past the end"] == "loses the device"
    (result,) = report["results"]
    assert result["cases"] == 100 and not result["features"].get("outside_index")


def test_only_a_deterministic_overload_runs_with_that_setting(xcheck, tmp_path, monkeypatch):
    require_gpu("torch")
    (tmp_path / "vendor.py").write_text(WRONG_IF_DETERMINISTIC)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    options = "--api", "index_copy", "--api", "index_copy:deterministic", "--cases", 1, "--size", "small"
    xcheck("run", "-b", "torch", "--device", "cuda", *options, "--import", "vendor", "--out", tmp_path / "r", status=1)
    findings = json.loads((tmp_path / "r" / "report.json").read_text())["findings"]
    assert {api for one in findings for api in (one["api"], *one["also"])} == {"torch.index_copy:deterministic"}


def test_unwritten_memory_is_not_zero_in_a_fresh_worker(tmp_path, monkeypatch):
    require_gpu("torch")
    (tmp_path / "unwritten.py").write_text(PLANTED.format(module="torch", result="data.new_empty(9)"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    backend = resolve("torch", imports=("unwritten",))
    with Runner(Unit(backend, backend.dialect.apis["torch.take"], "cuda")) as runner:
        case = runner.subject.load(stored_case({"attrs": {"axis": "flat"}, "data": [1], "indices": [0]}), tmp_path)
        (group,) = runner.send(case.batch)
    assert outputs_of(group)["forward/out"].all()
