"""A reproducer shows its own bug and exits 1, and exits 0 once the bug is gone."""

import ast
import json
import os
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pytest
from backend_reports import assert_reproduces

from xcheck import Mismatch, check
from xcheck.backends.backend import resolve
from xcheck.backends.dialect import Idioms
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.reproduce.calls import set_up_lines
from xcheck.reproduce.inlining import inlined
from xcheck.reproduce.script import NOT_SHOWN
from xcheck.reproduce.source import quote
from xcheck.triage.examples import stored_case

NUMPY = """
import ctypes, os
import numpy as np

right = np.take_along_axis
def take_along_axis(data, indices, axis):
    if "FIXED" in os.environ:
        return right(data, indices, axis)
    {}
np.take_along_axis = take_along_axis
"""
BUGS = {
    "value": "return right(data, indices * (axis >= 0), axis)",
    "shape": "return right(data, indices, axis)[None]",
    "dtype": "return right(data, indices, axis).astype('float64' if data.dtype == 'float32' else data.dtype)",
    "rejects_valid": "return right(data, indices, axis) if axis >= 0 else {}['no such axis']",
    "accepts_invalid": "return right(data, indices.astype('int64') % max(1, data.shape[axis]), axis)",
    "mutation": "out = right(data, indices, axis); data.flags.writeable and data.fill(0); return out",
    "crash": "return right(data, indices, axis) if axis >= 0 else ctypes.string_at(0)",
}
TORCH = """
import os, torch

right = torch.index_select
def index_select(data, *arguments):
    out = right(data, *arguments)
    return out if "FIXED" in os.environ or not out.requires_grad else Doubling.apply(out)

class Doubling(torch.autograd.Function):
    forward = staticmethod(lambda ctx, out: out.clone())
    backward = staticmethod(lambda ctx, cotangent: 2 * cotangent)

torch.index_select = index_select
"""


@pytest.mark.parametrize("kind", [*BUGS, "gradient"])
def test_a_reproducer_follows_its_bug(xcheck, python_of, tmp_path, monkeypatch, kind):
    backend, api = ("torch", "index_select") if kind == "gradient" else ("numpy", "take_along_axis")
    (tmp_path / "vendor.py").write_text(TORCH if kind == "gradient" else NUMPY.format(BUGS[kind]))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    run = "run", "-b", backend, "--api", api, "--import", "vendor", "--cases", "60", "--size", "small"
    xcheck(*run, "--out", tmp_path / "out", status=1)
    findings = json.loads((tmp_path / "out" / "report.json").read_text())["findings"]
    finding = next(one for one in findings if one["kind"] == kind)
    assert_reproduces(python_of(backend), tmp_path / "out", finding)
    command = [python_of(backend), tmp_path / "out" / finding["reproducer"]]
    fixed = subprocess.run(command, env=os.environ | {"FIXED": "1"}, capture_output=True, text=True)
    assert fixed.returncode == 0, fixed.stderr
    script = finding["script"]
    assert len(script.splitlines()) <= 18 and "def " not in script and NOT_SHOWN not in script
    assert ("fork" in script, ".backward(" in script) == (kind == "crash", kind == "gradient")


def test_a_script_that_does_not_show_its_fault_says_so():
    def take(data, indices):
        is_script = any(frame.filename == "reproducer.py" for frame in traceback.extract_stack())
        return np.asarray(data[indices.astype(np.int64)] * (1 if is_script else 2))

    with pytest.raises(Mismatch) as caught:
        check(take, "take", where={"dtype": ["float32"]}, cases=50)
    assert NOT_SHOWN in caught.value.findings[0].script


ADAPTER = """
NAMES = {"add": "sum"}
def scatter(data, updates, reduce="assign"):
    reduce = NAMES.get(reduce, reduce)
    return getattr(lib, f"scatter_{reduce}")(data, updates, **{"copy": reduce == "sum"})
def write(data, key, access):
    if access == "iadd":
        data[key] += 1
    else:
        data[key] = 1
    return data
STATE = {"device": "cpu"}
def move(device):
    STATE["device"] = device
def twice(tensor):
    return tensor + tensor
def through_x(tensor):
    x = tensor.copy()
    x.sort()
    return x
"""


@pytest.mark.parametrize(
    ("script", "plain"),
    [
        ("out = scatter(a, b, reduce='add')", "out = lib.scatter_sum(a, b, copy=True)"),
        ("f(lambda a: scatter(a, b))", "f(lambda a: lib.scatter_assign(a, b, copy=False))"),
        ("out = write(a, (slice(1, None, None), Ellipsis, i), 'assign')\nprint(out)", "a[1:, ..., i] = 1\nprint(a)"),
        ("out = write(a, np.s_[1:, i], access='iadd')\nprint(out)", "a[1:, i] += 1\nprint(a)"),
        ("move('gpu')", "STATE['device'] = 'gpu'"),
        ("out = twice(random())", "out = twice(random())"),
        ("x = 1\nout = through_x(a)", "x = 1\nout = through_x(a)"),
    ],
)
def test_a_call_is_inlined_unless_that_changes_its_meaning(script, plain):
    assert inlined(script, ast.parse(ADAPTER).body, {}) == plain


def test_the_reproducer_of_an_unconfirmed_write_accepts_any_writer(tmp_path):
    calls = []

    def assign(data, indices, updates):
        calls.append(None)
        data[indices] = updates
        places, counts = np.unique(indices.astype(int) % max(1, len(data)), return_counts=True)
        if len(calls) > 500 and (counts > 1).any() and data.size and not (tmp_path / "torn").exists():
            (tmp_path / "torn").touch()  # once, and late enough to be in a batch of several cases
            data[places[counts > 1]] = 12345
        return data

    with pytest.raises(Mismatch) as caught:
        check(assign, "scatter", where={"dtype": ["float32"]}, in_place=True, cases=700, size="small")
    (finding,) = caught.value.findings
    (tmp_path / "script.py").write_text(finding.script)
    assert not finding.confirmed and "expected one of" in finding.script
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_script_of_a_compiled_write_can_be_traced():
    backend = resolve("torch")
    backend.install()
    with Runner(Unit(backend, backend.dialect.apis["torch.Tensor.__setitem__:key"], mode="compiled")) as runner:
        written = {"attrs": {"key": "1:, i"}, "data": [[1, 2], [3, 4]], "operands": {"i": [1]}, "updates": [[5]]}
        case = runner.subject.load(stored_case(written), Path())
        (line,) = [one for one in set_up_lines(case, runner, Idioms()) if one.startswith("function =")]
    script = "\n".join([*quote(backend.files, {"write"}), "import torch", "compiled = torch.compile", line])
    script = script.replace("dynamic=False", "fullgraph=True, backend='eager'")
    script += "\nassert function(torch.zeros(2, 2), torch.tensor([1]), torch.ones(1, 1)).tolist() == [[0, 0], [0, 1]]"
    assert "fullgraph" in script
    subprocess.run([backend.python, "-c", script], check=True)
