"""Wrong code never passes: rare failures, missing outputs, and searches that checked next to nothing."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest

import xcheck

FEW = {"cases": 300}
LATE_ZEROS = """
import itertools, numpy as np
right, calls = np.take_along_axis, itertools.count(1)
np.take_along_axis = lambda x, i, axis: right(x if next(calls) < 1500 else np.zeros_like(x), i, axis)
"""


def take(data, indices):
    return np.asarray(data[indices.astype(np.int64)])


def findings(function, **options):
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(function, "take", **options)
    return caught.value.findings


def planted(xcheck, folder, source, *arguments, status):
    (folder / "vendor.py").write_text(source)
    run = ("run", "-b", "numpy", "--api", "take_along_axis", "--import", "vendor", "--out", "out", *arguments)
    return xcheck(*run, cwd=folder, env={"PYTHONPATH": str(folder)}, status=status)


def test_a_failure_that_does_not_show_again_fails_the_run_in_every_format(xcheck, tmp_path):
    shown = planted(xcheck, tmp_path, LATE_ZEROS, status=1).stdout
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    (finding,) = report["findings"]
    assert not finding["confirmed"] and not finding["known"] and finding["actual"] != finding["expected"]
    assert 0 < finding["shown"] < finding["runs"] == report["results"][0]["cases"]
    rate = f"seen in {finding['shown']} of 2,400 cases"
    others = [xcheck("report", tmp_path / "out", "--format", one).stdout for one in ("markdown", "html", "summary")]
    assert all(rate in " ".join(text.split()) for text in (shown, *others))
    assert rate in ElementTree.parse(tmp_path / "out" / "junit.xml").find(".//failure").text
    script = (tmp_path / "out" / finding["reproducer"]).read_text()
    (tmp_path / "script.py").write_text(script)
    (tmp_path / "fixed.py").write_text(script.replace("import vendor", ""))
    runs = [subprocess.run([sys.executable, tmp_path / one], capture_output=True) for one in ("script.py", "fixed.py")]
    assert [one.returncode for one in runs] == [1, 0] and b"Arrays are not equal" in runs[0].stderr


def wrong_value(out):
    return np.zeros_like(out) if out.any() else np.ones_like(out)


def raises(out):
    raise RuntimeError("out of handles")


@pytest.mark.parametrize(
    ("misbehave", "symptom"),
    [
        (wrong_value, "wrong"),
        (raises, "error"),
        (lambda out: ctypes.string_at(0), "wrong"),
        (lambda out: os.kill(os.getpid(), signal.SIGSEGV) or out, "wrong"),
        (lambda out: time.sleep(1000), "hang"),
    ],
    ids=["value", "error", "crash", "own signal", "stall"],
)
def test_a_kernel_that_fails_on_every_500th_call(misbehave, symptom):
    calls = iter(range(1, 10**9))  # itertools.count cannot be pickled

    def kernel(data, indices):
        out = take(data, indices)
        return misbehave(out) if out.size and next(calls) % 500 == 0 else out

    (finding,) = findings(kernel, cases=900, size="small")
    assert (finding.symptom, finding.confirmed) == (symptom, False)


def test_a_steady_bug_is_still_diagnosed_after_many_unconfirmed_failures():
    def kernel(data, indices):
        out = take(data, indices)
        if data.dtype == np.uint16 and data.ndim == 3 and (indices < 0).any():
            return wrong_value(out)
        if out.size and len(shapes.setdefault(0, set())) > 8 and (out.shape, out.dtype) not in shapes[0]:
            raise RuntimeError("the cache of kernels is full")
        shapes[0] = shapes.get(0, set()) | {(out.shape, out.dtype)}
        return out

    shapes = {}
    found = {one.symptom: one for one in findings(kernel, cases=4000, size="small")}
    assert not found["error"].confirmed and found["error"].shown > 25
    assert found["wrong"].confirmed and "negative_index" in found["wrong"].trigger


def test_a_later_failure_belongs_to_the_bug_that_damaged_memory():
    damage = []

    def kernel(data, indices):
        out = take(data, indices)
        if (indices < 0).any():
            damage.append(True)
            return ctypes.string_at(0) if indices.min() < -2 else out
        return wrong_value(out) if len(damage) > 2 else out

    assert [(one.kind, one.confirmed) for one in findings(kernel, cases=1500, size="small")] == [("crash", True)]


def test_a_failure_met_while_shrinking_a_known_one_is_followed_up(tmp_path):
    def kernel(data, indices):
        if (indices < 0).any():
            raise IndexError("negative")
        return wrong_value(take(data, indices)) if data.tolist() == [2] else take(data, indices)

    (tmp_path / "known.toml").write_text('[[known]]\napi = "kernel"\ntrigger = []\nsymptom = "error"\nreason = "r"')
    options = {"where": {"dtype": "float32"}, "baseline": tmp_path / "known.toml", **FEW}
    assert [one.kind for one in findings(kernel, **options)] == ["value"]


def test_a_wrong_answer_to_a_probe_is_a_finding(xcheck, tmp_path):
    source = """
import numpy as np
right = np.take_along_axis
np.take_along_axis = lambda data, indices, axis: right(data, indices * (data.dtype != "uint16"), axis)
"""
    assert "dtype=uint16" in planted(xcheck, tmp_path, source, "--cases", "1", status=1).stdout


def framework(pullback=None, to_tensor=np.array):
    return xcheck.Framework(to_tensor, np.asarray, pullback and (lambda function, x: (function(x), pullback)))


@pytest.mark.parametrize("returned", [[], None, [np.zeros(1)] * 2], ids=["none", "None", "two"])
def test_a_pullback_owes_one_gradient_for_each_operand(returned):
    found = findings(take, framework=framework(lambda cotangent: returned), **FEW)
    assert [(one.phase, one.symptom) for one in found] == [("backward", "missing")]


@pytest.mark.parametrize("returned", [None, "text", b"bytes", {"out": 1}], ids=repr)
def test_a_result_must_be_an_array_of_numbers(returned):
    (finding,) = findings(lambda data, indices: returned, **FEW)
    assert (finding.symptom, finding.trigger) == ("missing", [])
    assert subprocess.run([sys.executable, "-c", finding.script], capture_output=True).returncode == 1


def test_returning_none_is_not_raising():
    def kernel(data, indices):
        try:
            return take(data, indices)
        except IndexError:
            return None

    assert {one.kind for one in findings(kernel, outside="raises", **FEW)} == {"accepts_invalid"}


def test_a_lone_surrogate_in_a_message_loses_no_finding():
    def kernel(data, indices):
        raise ValueError("bad \ud800 name")

    (finding,) = findings(kernel, **FEW)
    assert finding.message == r"ValueError: bad \ud800 name"


def test_a_failure_holds_its_large_operands():
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(
            lambda data, indices: take(data if data.size < 5000 else np.zeros_like(data), indices),
            "take",
            size="large",
            **FEW,
        )
    assert "arrays/" not in str(caught.value)
    assert np.size(caught.value.findings[0].case.data.values) >= 5000


def refusing(refused):
    def to_tensor(array):
        if refused(array):
            raise RuntimeError("cannot allocate")
        return np.array(array)

    return framework(to_tensor=to_tensor)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"framework": refusing(lambda array: array.size)}, "no non-empty case.*cannot allocate"),
        ({"framework": refusing(lambda array: array.size > 1)}, "were lost.*cannot allocate|no non-empty"),
        (
            {"framework": refusing(lambda array: array.dtype == "f2"), "where": {"dtype": ["float32", "float16"]}},
            "float16",
        ),
        ({"where": {"dtype": ["float32", "bool"]}, "without": ["dtype=bool"]}, "dtype=bool"),
        ({"gradients": True}, "a gradient"),
        (
            {"framework": framework(lambda cotangent: [cotangent]), "without": ["backward"], "gradients": True},
            "a gradient",
        ),
    ],
)
def test_too_little_evidence_is_no_pass(options, cause):
    with pytest.raises(xcheck.UsageError, match=cause):
        xcheck.check(take, "take", **options, cases=30)


def test_a_short_check_reaches_each_dtype_that_it_was_asked_for():
    dtypes = ["float32", "int8", "bool", "complex128"]
    for seed in range(5):
        checked = xcheck.check(take, "take", where={"dtype": dtypes}, cases=4, seed=seed)
        assert all(checked.features[f"dtype={name}"] == 1 for name in dtypes)


def test_a_run_that_could_build_only_empty_operands_exits_2(xcheck, tmp_path):
    source = """
import sys
sys.modules["xcheck_adapter"].to_tensor = lambda array, device: 1 / 0 if array.size else array
"""
    assert "ZeroDivisionError" in planted(xcheck, tmp_path, source, "--cases", "100", status=2).stderr
    assert ElementTree.parse(tmp_path / "out" / "junit.xml").find(".//error") is not None
