import json
import os
import subprocess

import pytest

from xcheck.backends.loading import ADAPTERS

pytestmark = pytest.mark.slow

# A function that returns its operand only while it is being compiled, and how each framework may refuse to compile.
TORCH = """
import torch
function = compiled(lambda data: data if torch.compiler.is_compiling() else None)
assert all(function(torch.ones([2] * rank)) is not None for rank in range(12)), "past the default limit of 8"
try:
    compiled(lambda data: (torch._dynamo.graph_break(), data + 1))(torch.ones(2))
except torch._dynamo.exc.Unsupported:
    print("compiled")
"""
PADDLE = """
shapes = []
def function(data, indices):
    shapes.append((list(data.shape), list(indices.shape)))
    return paddle.gather_nd(data, indices)
for options in ({}, {"unknown": ["data"]}, {"unknown": ["data", "indices"], "tuples": True}):
    program = compiled(function, **options)
    for value in (3.0, 4.0):
        assert program(paddle.full([5], value), paddle.zeros([2, 1], "int64")).tolist() == [value] * 2
assert shapes == [([5], [2, 1]), ([-1], [2, 1]), ([-1], [-1, 1])], shapes
print("compiled")
"""
MXNET = """
traces = []
block = compiled(lambda data, indices: traces.append(1) or take(data, indices, 0, "clip"))
for at in range(3):
    assert block(mx.nd.array([5, 6, 7]), mx.nd.array([at])).asscalar() == 5 + at
assert len(traces) == 1
print("compiled")
"""


def behaviours(report, topic):
    return {
        result["mode"]: one["behaviour"]
        for result in report["results"]
        for one in result["observations"]
        if one["topic"] == topic
    }


@pytest.mark.parametrize(
    ("label", "script"),
    [("torch", TORCH), ("paddle", PADDLE), ("mxnet", MXNET), ("mxnet@2.0.0b1", MXNET)],
    ids=["torch", "paddle", "mxnet", "mxnet2"],
)
def test_the_compiled_path_really_runs(python_of, tmp_path, label, script):
    adapter = (ADAPTERS / f"{label.partition('@')[0]}.py").read_text()
    (tmp_path / "script.py").write_text(adapter + script)
    switched_off = os.environ | {"TORCHDYNAMO_DISABLE": "1", "TORCH_COMPILE_DISABLE": "1"}
    done = subprocess.run([python_of(label), tmp_path / "script.py"], env=switched_off, capture_output=True, text=True)
    assert done.stdout.split()[-1:] == ["compiled"], done.stderr


def test_a_blind_run_finds_that_paddle_refuses_unknown_lengths(campaign, python_of):
    folder, report = campaign("-b", "paddle", "--api", "paddle.put_along_axis", "--mode", "compiled")
    (finding,) = [one for one in report["findings"] if "Size does not match" in one["message"]]
    assert (finding["kind"], finding["mode"], finding["known"]) == ("rejects_valid", "compiled", True)
    assert "index_fit=corner" in finding["trigger"]
    done = subprocess.run([python_of("paddle"), folder / finding["reproducer"]], capture_output=True, text=True)
    assert done.returncode == 1
    assert "Size does not match" in done.stderr


def test_xla_clamps_an_index_that_eager_tensorflow_refuses(campaign):
    _, report = campaign("-b", "tensorflow", "--api", "tf.gather", "--mode", "all", "--cases", "8")
    assert behaviours(report, "index past the end") == {"eager": "raises", "compiled": "clamps"}


def test_inductor_wraps_an_index_that_eager_torch_refuses(campaign):
    _, report = campaign("-b", "torch", "--api", "torch.index_add", "--mode", "all", "--cases", "8")
    assert behaviours(report, "negative index") == {"eager": "raises", "compiled": "wraps"}


def test_a_hybridized_block_is_differentiated(campaign):
    _, report = campaign("-b", "mxnet", "--api", "mxnet.nd.gather_nd", "--mode", "compiled", "--cases", "400")
    assert any(one["kind"] == "gradient" and "negative_index" in one["trigger"] for one in report["findings"])


def test_a_missing_compiler_is_an_error_and_no_finding(xcheck, tmp_path):
    options = ["-b", "torch", "--api", "torch.gather", "--mode", "compiled", "--out", tmp_path]
    done = xcheck("run", *options, env=os.environ | {"CXX": str(tmp_path / "none")}, status=2)
    assert "C++ compiler" in done.stderr


def test_inductor_miscompiles_a_sum_in_place_after_an_indexed_write(xcheck, tmp_path):
    operands = {"t": [[1, 1], [2, 2], [3, 3], [4, 4]], "i": [1], "v": 20}
    case = {"op": "program", "program": ["t[i] = v", "t += flip(t, 0)"], "operands": operands}
    (tmp_path / "case.json").write_text(json.dumps(case))
    done = xcheck("try", tmp_path / "case.json", "-b", "torch@2.13.0", "--mode", "all", "--json", status=1)
    eager, compiled = json.loads(done.stdout)["verdicts"]
    assert (eager["word"], compiled["word"]) == ("same", "known fault")
    assert [row[0] for row in compiled["outputs"]["t"]["values"]] == [5, 23, 26, 9]
    fixed = xcheck("try", tmp_path / "case.json", "-b", "torch", "--mode", "compiled", "--json", status=0)
    assert [(one["word"], one["details"]) for one in json.loads(fixed.stdout)["verdicts"]] == [("same", [])]
