"""vmap against the loop, on torch with faults planted into `torch.vmap`."""

import json
from pathlib import Path

import numpy as np
import pytest
from backend_reports import assert_reproduces

from xcheck.backends.loading import load_dialect
from xcheck.spec.casefile import StoredCase
from xcheck.subject.built_in import subject_for
from xcheck.subject.protocol import Implementation

PLANTED = """
import os, torch
right = torch.vmap

def first_lane_of_indices(function, axes):
    def mapped(data, indices):
        first = indices if axes[1] is None else indices.narrow(axes[1], 0, 1).expand_as(indices)
        return right(function, axes)(data, first)
    return mapped

def lanes_in_memory_order(function, axes):
    def mapped(data, indices):
        if axes[0]:
            data = data.reshape(data.movedim(axes[0], 0).shape).movedim(0, axes[0])
        return right(function, axes)(data, indices)
    return mapped

def gradient_of_one_lane(function, axes):
    def mapped(data, indices):
        lanes = indices.unbind(axes[1]) if axes[0] is None else ()
        own = [function(data.detach() if at else data, one) for at, one in enumerate(lanes)]
        return torch.stack(own) if own else right(function, axes)(data, indices)
    return mapped

torch.vmap = globals()[os.environ["FAULT"]]
"""


@pytest.mark.parametrize(
    ("fault", "phase", "needs"),
    [
        ("right", None, None),
        ("first_lane_of_indices", "forward", {"mapped_indices", "several_lanes"}),
        ("lanes_in_memory_order", "forward", {"mapped_data", "mapped_inner_axis", "several_lanes"}),
        ("gradient_of_one_lane", "backward", {"shared_gradient", "several_lanes"}),
    ],
)
def test_a_planted_fault_is_found_with_what_it_needs(xcheck, python_of, tmp_path, monkeypatch, fault, phase, needs):
    (tmp_path / "vendor.py").write_text(PLANTED)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("FAULT", fault)
    options = "--api", "torch.gather", "--mode", "vmap", "--cases", "200", "--import", "vendor"
    xcheck("run", "-b", "torch", *options, "--out", tmp_path / "out", status=int(fault != "right"))
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["results"][0]["gradients"] > 20
    for finding in [one for one in report["findings"] if one["pass"] == phase][:1] or [None] * (fault != "right"):
        assert needs <= set(finding["features"]) and finding["case"]["mapped"]
        assert_reproduces(python_of("torch"), tmp_path / "out", finding)
    if phase == "backward":
        xcheck("replay", tmp_path / "out", "-b", "torch", status=0)


@pytest.mark.parametrize(("gradient", "is_right"), [([0, 3], True), ([0, 0], False), ([0, 2], False)])
def test_shared_data_gets_the_gradient_of_each_clipped_index(gradient, is_right):
    dialect = load_dialect("jax")
    api = dialect.apis["jax.Array.at.get"]
    subject = subject_for(Implementation(dialect, api, "0.10.2", frozenset(["vjp"]), "cpu", "vmap"))
    fields = {"attrs": {"mode": "clip"}, "data": [1, 2], "indices": [[5], [1]], "cotangent": [1, 2]}
    batch = subject.load(StoredCase("gather_nd", **fields, mapped={"indices": 0}), Path()).batch
    ruling = subject.rule_on(subject.measure(batch)[0])
    outputs = {"forward/out": np.float32([[2, 2]]), "backward/data": np.float32([gradient])}
    assert ruling.status == "defined" and (subject.compare(batch, outputs, ruling) == []) == is_right
