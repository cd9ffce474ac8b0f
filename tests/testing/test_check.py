"""`xcheck.check` on kernels in NumPy."""

import ctypes
import functools
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from catalogue import CORRECT, PLANTED, gathers, right, scatters  # noqa: F401 - they register
from catalogue.parts import read, slices_at, write

import xcheck

FEW = {"cases": 300}


def take(data, indices, axis):
    return read(data, slices_at(data.shape, indices, axis))


def findings(function, op="take", **options):
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(function, op, **options)
    return caught.value.findings


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_bug_is_caught(name, monkeypatch):
    monkeypatch.setattr("xcheck.testing.check._MOST_BUGS", 1)
    entry = PLANTED[name]
    (finding,) = findings(entry.function, entry.op, cases=30_000, **entry.options)
    if not any(term.startswith(("size>=", "contention", "index_dtype_limit")) for term in finding.trigger):
        assert max(np.prod(operand.shape) for operand in finding.case.operands().values()) <= 8, finding.case


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_kernel_passes(name):
    entry = CORRECT[name]
    assert xcheck.check(entry.function, entry.op, cases=1200, **entry.options).cases == 1200


def test_the_message_gives_the_case_and_replays_it():
    kernel, options = scatters.buffered_add_loses_duplicates, {"where": {"reduce": "add"}}
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, "scatter", **options, **FEW)
    (finding,) = caught.value.findings
    assert (finding.kind, finding.trigger, finding.known) == ("value", ["duplicate_index"], False)
    assert re.search(r"duplicate indices.*indices \[0, 0\].*expected \[9\.\] +got \[6\.\]", str(caught.value), re.S)
    case = re.search(r"replay='(.*)'", str(caught.value))[1]
    assert findings(kernel, "scatter", replay=case, **options)[0].id == finding.id
    assert xcheck.check(right.sorts_then_reduces_each_segment, "scatter", replay=case, **options).cases == 1
    assert subprocess.run([sys.executable, "-c", finding.script], capture_output=True).returncode == 1


def test_two_bugs_come_apart_although_one_is_frequent():
    def kernel(data, indices, updates, axis, reduce):
        addresses = slices_at(data.shape, indices, axis)
        if reduce == "mul" and data.dtype == np.int16 and indices.size and indices.min() < 0:
            return data
        return write(data, addresses, updates, "add" if reduce == "max" else reduce)

    triggers = sorted(finding.trigger for finding in findings(kernel, "scatter", cases=12_000, size="small"))
    assert triggers == [["reduce=max"], ["reduce=mul", "dtype=int16", "negative_index"]]


def test_the_id_does_not_depend_on_the_seed():
    entry = PLANTED["nan_loses_in_max_and_min"]
    assert len({one.id for seed in range(4) for one in findings(entry.function, entry.op, seed=seed, cases=2500)}) == 1


def test_a_crash_is_a_finding():
    def kernel(data, indices, axis):
        return ctypes.string_at(0) if axis < 0 else take(data, indices, axis)

    (finding,) = findings(kernel, **FEW)
    assert (finding.kind, finding.trigger) == ("crash", ["negative_axis"]) and "Segmentation" in finding.message
    assert subprocess.run([sys.executable, "-c", finding.script], capture_output=True).returncode == 1


def test_a_hang_is_a_finding():
    def kernel(data, indices, axis):
        while axis < 0:
            pass
        return take(data, indices, axis)

    (finding,) = findings(kernel, **FEW)
    assert (finding.kind, finding.trigger) == ("hang", ["negative_axis"])


def test_an_earlier_case_is_blamed_for_a_later_death():
    damage = []

    def kernel(data, indices):
        if damage and data.dtype == np.float64:
            os.abort()
        damage.extend([True] * bool(data.dtype == np.float32 and (indices < 0).any()))
        return take(data, indices, 0)

    (finding,) = findings(kernel, **FEW)
    assert (finding.kind, finding.trigger) == ("crash", ["negative_index"])
    assert finding.victim.operands()["data"].dtype == "float64"
    assert subprocess.run([sys.executable, "-c", finding.script], capture_output=True).returncode == 1


def test_a_race_states_its_rate():
    def kernel(data, indices):
        out = take(data, indices, 0)
        return np.zeros_like(out) if (indices < 0).any() and os.urandom(1)[0] < 64 else out

    finding, *_ = findings(kernel, where={"dtype": "float32"}, cases=600)
    assert 0 < finding.shown < finding.runs and "negative_index" in finding.trigger


def test_exactly_the_named_attributes_vary():
    def kernel(data, indices, updates, reduce, block_size=128):
        return write(data, slices_at(data.shape, indices, 0), updates, reduce)

    counts = xcheck.check(kernel, "scatter", where={"reduce": ["add", "max"], "rank": [2]}, without=["empty"], **FEW)
    varied = {name for name in counts.features if re.match(r"(reduce|mode|include_self|rank)\W", name)}
    assert varied == {"reduce=add", "reduce=max", "mode=raise", "include_self=True", "rank>=2"}
    assert {"leading_axes", "empty"} <= set(counts.unreached)
    pinned = xcheck.check(functools.partial(kernel, reduce="min"), "scatter", **FEW)
    assert pinned.features["reduce=min"] == pinned.cases


def test_like_takes_the_limits_of_an_api():
    def kernel(data, indices, updates, axis):
        if ((indices < 0) | (indices >= data.shape[axis])).any() or indices.ndim != 1:
            raise IndexError("out of range")
        addresses = slices_at(data.shape, indices, axis)
        return write(
            data, addresses, updates.reshape(addresses.shape) if updates.shape == addresses.shape else None, "add"
        )

    assert xcheck.check(kernel, "scatter", like="torch.index_add", framework="numpy", **FEW).features["reduce=add"]
    assert ["negative_index"] in [one.trigger for one in findings(kernel, "scatter", where={"reduce": "add"}, **FEW)]


def test_data_zero_and_a_library_without_an_adapter():
    class Tensor:
        def __init__(self, array):
            self.array = array.astype(np.float32) if array.dtype == np.float64 else array

    def vjp(function, updates):
        out = function(updates)
        return out, lambda cotangent: [Tensor(read(cotangent.array, out.addresses) * scale)]

    def segment_sum(data, indices, updates):
        addresses = slices_at(data.array.shape, indices.array, 0)
        out = Tensor(write(np.zeros_like(data.array), addresses, updates.array, "add"))
        out.addresses = addresses
        return out

    options = {"framework": xcheck.Framework(Tensor, lambda tensor: tensor.array, lambda f, u: vjp(f, u)), "data": 0}
    options |= {"where": {"reduce": "add"}, "without": ["scalar_output"], **FEW}
    scale = 1
    counts = xcheck.check(segment_sum, "scatter", **options)
    assert counts.gradients > 50 and "dtype=float64" in counts.refused
    scale = 2
    assert [(one.kind, one.version) for one in findings(segment_sum, "scatter", **options)] == [("gradient", "")]
    assert xcheck.check(segment_sum, "scatter", gradients=False, **options).gradients == 0


def test_env_reaches_the_worker_and_isolate_false_stays_here():
    callers = set()

    def kernel(data, indices, axis):
        callers.add(os.getpid())
        return take(data, indices, axis) if os.environ.get("KERNEL_PATH") == "fast" else data

    xcheck.check(kernel, "take", env={"KERNEL_PATH": "fast"}, **FEW)
    assert not callers
    xcheck.check(kernel, "take", env={"KERNEL_PATH": "fast"}, isolate=False, **FEW)
    assert callers == {os.getpid()} and "KERNEL_PATH" not in os.environ


def test_a_baseline_accepts_one_bug_and_not_another(tmp_path):
    baseline = tmp_path / "known.toml"
    baseline.write_text('[[known]]\napi = "kernel"\ntrigger = ["negative_axis"]\nreason = "Later."')

    def kernel(data, indices, axis):
        out = take(data, indices, axis)
        return np.zeros_like(out) if axis < 0 or data.dtype.name == also else out

    also = None
    assert {one.reason for one in xcheck.check(kernel, "take", baseline=baseline, **FEW).known} == {"Later."}
    also = "float64"
    assert [one.trigger for one in findings(kernel, baseline=baseline, **FEW)] == [["dtype=float64"]]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda data: data, {}, "too many positional arguments"),
        (lambda data, indices, dim: data, {}, "unknown parameter 'dim'"),
        (lambda data, axis, indices: data, {}, "indices would be passed as 'axis'"),
        ("take", {}, "not a function"),
        (take, {"without": ["negative_indices"]}, "Did you mean 'negative_index'"),
        (take, {"where": {"dtypes": ["float32"]}}, "Did you mean 'dtype'"),
        (take, {"where": {"dtype": ["float33"]}}, "unknown dtype"),
        (take, {"where": {"dtype": []}}, "leaves no case"),
        (take, {"where": {"axis": [2], "rank": [1]}}, "leave no case"),
        (take, {"where": {"dtype": ["bool"]}, "without": ["dtype=bool"]}, "leave no case"),
        (take, {"where": {"mode": ["clip", "wrap"]}}, "no parameter 'mode'"),
        (take, {"like": "torch.gather"}, "take_along_axis in the spec"),
        (take, {"allow": ["anything"]}, "unknown allowance"),
        (take, {"framework": "pytorch"}, "Did you mean 'torch'"),
        (take, {"seconds": 1, "cases": 1}, "not both"),
        (take, {"seconds": -1}, "> 0"),
        (take, {"baseline": "missing.toml"}, "missing.toml"),
    ],
)
def test_a_usage_error_is_never_a_pass(function, options, message):
    with pytest.raises(xcheck.UsageError, match=message):
        xcheck.check(function, "take", **options)


def test_strategies_find_a_bug_in_a_test_of_ones_own():
    from hypothesis import given, settings

    tried = []

    @settings(derandomize=True, database=None, deadline=None, report_multiple_bugs=False, phases=["generate", "shrink"])
    @given(xcheck.strategies.cases("scatter", where={"reduce": "add"}))
    def own_test(case):
        tried.append(case)
        case.verify(scatters.buffered_add_loses_duplicates(case.data, case.indices, case.updates, case.attrs["axis"]))

    with pytest.raises(xcheck.Mismatch, match="the result is wrong"):
        own_test()
    minimal = tried[-1]
    assert (minimal.indices.tolist(), minimal.updates.tolist(), minimal.data.ndim) == ([0, 0], [0.25, 0.25], 1)
    with pytest.raises(xcheck.UsageError, match="no case"):
        xcheck.strategies.cases("scatter", where={"reduce": "mean", "dtype": "bool"})


def test_strategies_draw_keys():
    from hypothesis import given, settings

    keys = []

    @settings(derandomize=True, database=None, deadline=None, max_examples=60)
    @given(xcheck.strategies.cases("subscript"))
    def own_test(case):
        keys.append(case.attrs["key"])
        case.verify(case.data[case.key])

    own_test()
    assert len(set(keys)) > 20
    with pytest.raises(xcheck.UsageError, match="always drawn"):
        xcheck.strategies.cases("subscript", where={"key": "0"})
    with pytest.raises(xcheck.UsageError, match=r"use xcheck\.strategies\.cases"):
        xcheck.check(take, "subscript")
