"""A short search and a short bench of each framework."""

import json
import math

import pytest
from gpus import FRAMEWORKS, require_gpu

from xcheck.backends.loading import load_dialect

CASES = {"torch": 100, "jax": 30, "cupy": 100}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_short_campaign_has_no_new_finding(xcheck, tmp_path, name):
    require_gpu(name)
    # With its overloads, torch takes three times as long: each has to diagnose the same known bugs.
    apis = [api.name for api in load_dialect(name).apis.values() if api.like is None]
    chosen = [f"--api={api}" for api in apis]
    xcheck("run", "-b", name, *chosen, "--device", "cuda", "--cases", CASES[name], "--out", tmp_path, status=0)
    results = json.loads((tmp_path / "report.json").read_text())["results"]
    assert {one["api"]: one["cases"] for one in results} == dict.fromkeys(apis, CASES[name])


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_short_bench_times_the_call_and_a_copy_on_the_gpu(xcheck, tmp_path, name):
    require_gpu(name)
    options = "-w", "embedding", "--size", "large", "--rounds", 2
    xcheck("bench", "-b", name, "--device", "cuda", *options, "--out", tmp_path, status=0)
    timings = json.loads((tmp_path / "report.json").read_text())["timings"]
    (forward,) = [one for one in timings if one["pass"] == "forward"]
    assert forward["device"] == "cuda" and len(forward["samples"]) == 2
    assert 0 < forward["copy_share"] < math.inf
