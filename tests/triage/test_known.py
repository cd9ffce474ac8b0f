"""Known entries accept their own bug and no other."""

import json
import os
import subprocess
import sys
import tomllib

import msgspec
import mutation
import numpy as np
import pytest

import xcheck
from xcheck.backends.loading import load_dialect
from xcheck.results.baseline import Baseline, Entry, read_baseline, shipped_baselines, update_baseline
from xcheck.results.schema import Report, Result
from xcheck.subject.built_in import subject_for
from xcheck.subject.protocol import Implementation
from xcheck.triage.examples import stored_case

VENDOR = """
import os
import numpy as np

right = np.take_along_axis
def take_along_axis(data, indices, axis):
    out = right(data, indices, axis)
    return eval(os.environ["BUG"]) if axis < 0 else out
np.take_along_axis = take_along_axis
"""
BUGS = {
    "zeros": "np.zeros_like(out)",
    "ones": "np.ones_like(out)",
    "index error": "[][3]",
    "key error": "{}[3]",
    "crash": "__import__('ctypes').string_at(0)",
    "race": "np.zeros_like(out) if os.urandom(1)[0] < 80 else out",
    "none": "out",
}


@pytest.fixture
def run(xcheck, tmp_path):
    (tmp_path / "vendor.py").write_text(VENDOR)

    def run(bug, *arguments, status):
        command = "run", "-b", "numpy", "--api", "take_along_axis", "--cases", "300", "--size", "small"
        command += "--import", "vendor", "--baseline", "known.toml", "--out", "out", "--overwrite"
        xcheck(*command, *arguments, cwd=tmp_path, env={"PYTHONPATH": ".", "BUG": BUGS[bug]}, status=status)
        return json.loads((tmp_path / "out" / "report.json").read_text())

    return run


@pytest.mark.parametrize(
    ("known", "others"),
    [("zeros", ["ones", "crash"]), ("index error", ["key error"]), ("crash", ["zeros"]), ("race", ["zeros"])],
)
def test_another_bug_inside_the_trigger_is_new(run, tmp_path, known, others):
    first = run(known, "--update-baseline", status=0)["findings"]
    entry, *_ = tomllib.loads((tmp_path / "known.toml").read_text())["known"]
    assert entry["releases"] == [np.__version__] and len(entry["examples"]) == 1
    again = run(known, "--seed", "1", status=0)["findings"]
    assert [(one["id"], one["known"]) for one in again] == [(first[0]["id"], True)]
    for other in others:
        assert not run(other, status=1)["findings"][0]["known"]


def test_a_steady_failure_never_matches_a_flaky_entry_of_an_old_baseline(run, tmp_path):
    entry = '[[known]]\napi = "numpy.take_along_axis"\ntrigger = []\nreason = "A race."\nflaky = true\n'
    (tmp_path / "known.toml").write_text(entry)
    run("race", status=0)
    run("zeros", status=1)


@pytest.mark.parametrize("neighbour", ["outside the trigger", "another message"])
def test_a_bug_that_the_search_takes_for_a_known_one_is_still_new(tmp_path, neighbour):
    def kernel(data, indices):
        if (indices < 0).any() and data.dtype == "float32":
            raise IndexError("negative")
        if (indices < 0).any():
            raise IndexError("negative" if neighbour == "outside the trigger" else "corrupt")
        return np.asarray(data[indices.astype(np.int64)])

    trigger = ["negative_index", "dtype=float32"] if neighbour == "outside the trigger" else ["negative_index"]
    (tmp_path / "known.toml").write_text(
        f'[[known]]\napi = "kernel"\ntrigger = {trigger}\nreason = "No wrapping."\n'
        'examples = [{ case = { data = [1], indices = [-1] }, error = "IndexError: negative" }]'
    )
    options = {"baseline": tmp_path / "known.toml", "cases": 100}
    assert xcheck.check(kernel, "take", where={"dtype": "float32"}, **options).known
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, "take", where={"dtype": ["float32", "float64"]}, **options)
    assert [one.case.data.dtype for one in caught.value.findings] == ["float64"]


NEVER_SUMS = """
import paddle
native = paddle.index_put
paddle.index_put = lambda x, indices, value, accumulate: native(x, indices, value + x[indices] if accumulate else value)
"""


def test_duplicates_that_are_never_summed_are_not_the_known_race(xcheck, python_of, tmp_path):
    (tmp_path / "vendor.py").write_text(NEVER_SUMS)
    command = "run", "-b", f"paddle={python_of('paddle')}", "--api", "index_put", "--cases", "200", "--out", "out"
    xcheck(*command, "--import", "vendor", cwd=tmp_path, env={"PYTHONPATH": "."}, status=1)
    findings = json.loads((tmp_path / "out" / "report.json").read_text())["findings"]
    assert any(one["kind"] == "value" and "duplicate_index" in one["trigger"] for one in findings if not one["known"])


@pytest.mark.parametrize(
    ("api", "trigger", "bug"),
    [
        ("torch.scatter_reduce", ["reduce=max|min", "excluded_tie"], "wrong value"),
        # Compiled. Eager mode shares the planted error, and there its case shrinks into another known error.
        ("tf.tensor_scatter_nd_min", ["duplicate_index", "empty_tuple"], "error"),
    ],
)
def test_a_bug_planted_inside_a_shipped_entry_is_new(api, trigger, bug):
    places = [(entry.apis[0], entry.trigger) for entry, _ in mutation.ENTRIES]
    assert mutation.outcome(places.index((api, trigger)), bug, seed=0) == "new"


def test_a_star_in_an_example_stands_for_one_value(tmp_path):
    def kernel(data, indices):
        return np.zeros_like(data[indices.astype(np.int64)])

    def check(actual):
        (tmp_path / "known.toml").write_text(
            '[[known]]\napi = "kernel"\ntrigger = []\nreason = "Zeros."\n'
            f"examples = [{{ case = {{ data = [1, 2], indices = [0, 1] }}, actual = {{ out = {actual} }} }}]"
        )
        return xcheck.check(kernel, "take", baseline=tmp_path / "known.toml", cases=20)

    assert check('[0, "*"]').known
    for other in ('[1, "*"]', '["*"]'):
        with pytest.raises(xcheck.Mismatch):
            check(other)


def test_try_and_bench_know_an_entry_that_lists_several_passes(xcheck, tmp_path):
    case = {"op": "put_along_axis", "attrs": {"reduce": "max", "include_self": False}}
    (tmp_path / "tie.json").write_text(json.dumps(case | {"data": [5], "indices": [0], "updates": [5]}))
    assert "known fault" in xcheck("try", "tie.json", "-b", "torch", cwd=tmp_path).stdout
    xcheck("bench", "tie.json", "-b", "torch", "--rounds", "1", "--out", "out", cwd=tmp_path, status=0)
    timings = json.loads((tmp_path / "out" / "report.json").read_text())["timings"]
    assert [one["known"] for one in timings if one["wrong"]] == [True]


def test_an_entry_is_stale_only_once_each_mode_and_its_example_pass(run, tmp_path):
    baseline = tmp_path / "known.toml"
    run("zeros", "--update-baseline", status=0)
    written = baseline.read_text()
    baseline.write_text(written.replace('mode = "eager"', 'mode = ["eager", "compiled"]'))
    assert run("none", "--update-baseline", status=0)["stale"] == [] and "compiled" in baseline.read_text()
    baseline.write_text(written)
    assert len(run("none", "--update-baseline", status=0)["stale"]) == 1 and "trigger" not in baseline.read_text()


def test_a_bug_that_the_search_misses_keeps_its_entry(tmp_path):
    def kernel(data, indices):
        return np.asarray((np.zeros_like(data) if data.tolist() == [12345] else data)[indices.astype(np.int64)])

    (tmp_path / "known.toml").write_text(
        '[[known]]\napi = "kernel"\ntrigger = []\nreason = "Rare."\n'
        "examples = [{ case = { data = [12345], indices = [0] }, actual = { out = [0] } }]"
    )
    checked = xcheck.check(kernel, "take", baseline=tmp_path / "known.toml", cases=200)
    assert [(one.reason, one.case.data.values) for one in checked.known] == [("Rare.", [12345])]


@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        ("{ case = {} }", "one of: actual, error, shows"),
        ('{ case = { data = [1] }, shows = "crash" }', "known.toml: an example of the entry for <lambda>: take needs"),
    ],
)
def test_a_broken_example_is_named(tmp_path, example, complaint):
    (tmp_path / "known.toml").write_text(
        f'[[known]]\napi = "<lambda>"\ntrigger = []\nreason = ""\nexamples = [{example}]'
    )
    with pytest.raises(xcheck.UsageError, match=complaint):
        xcheck.check(lambda data, indices: data, "take", baseline=tmp_path / "known.toml", cases=20)


PARAMETRISED = """
import os, numpy as np, pytest, xcheck

@pytest.mark.parametrize("reduce", ["add", "max"])
def test_kernel(reduce):
    broken = os.environ["BROKEN"].split()
    def kernel(data, indices, updates):
        out = data.copy()
        if reduce not in broken:
            {"add": np.add, "max": np.maximum}[reduce].at(out, indices, updates)
        return out
    xcheck.check(kernel, "scatter", where={"reduce": reduce, "dtype": "float32"}, cases=100)
"""


def test_an_entry_of_one_test_hides_nothing_in_another(tmp_path):
    def run_pytest(broken, *arguments):
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | {"BROKEN": broken}
        command = [sys.executable, "-m", "pytest", "--xcheck-baseline", "known.toml", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout

    (tmp_path / "test_it.py").write_text(PARAMETRISED)
    run_pytest("add", "--xcheck-update-baseline")
    (entry,) = tomllib.loads((tmp_path / "known.toml").read_text())["known"]
    assert (entry["test"], entry["where"]) == ("test_it.py::test_kernel[add]", {"dtype": "float32", "reduce": "add"})
    output = run_pytest("add")
    assert "2 passed" in output and "xcheck: known: numpy" in output and "in test_it.py::test_kernel[add]" in output
    assert "1 failed, 1 passed" in run_pytest("add max")


def test_two_symptoms_with_one_trigger_are_two_findings():
    def kernel(data, indices):
        out = np.asarray(data[indices.astype(np.int64)])
        if (indices < 0).any() and out.size:
            return np.zeros_like(out) if hash(out.tobytes()) % 2 else 1 / 0
        return out

    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, "take", cases=600, env={"PYTHONHASHSEED": "0"})
    found = {one.symptom: one.id for one in caught.value.findings if one.trigger == ["negative_index"]}
    assert len(set(found.values())) == 2


def test_an_entry_holds_on_each_device_that_it_lists_and_is_stale_only_once_all_pass(tmp_path):
    entry = Entry(api="f", device=["cpu", "cuda"], trigger=["negative_index"], reason="")
    place = {"backend": "numpy", "version": "1", "mode": "eager", "api": "f", "op": "take", "label": "numpy"}
    cpu, gpu, npu = (Result(**place, device=one, cleared={"negative_index": 99}) for one in ("cpu", "cuda:1", "npu"))
    assert [entry.is_at(one) for one in (cpu, gpu, npu)] == [True, True, False]
    baseline = Baseline(tmp_path / "known.toml", [entry])
    assert not baseline.stale([cpu], []) and baseline.stale([cpu, gpu], [])


@pytest.mark.parametrize("baseline", shipped_baselines(), ids=lambda one: one.path.stem)
def test_each_shipped_entry_has_its_releases_and_an_example_inside_its_trigger(baseline):
    for entry in baseline.entries:
        dialect = load_dialect(entry.backend)
        assert entry.releases and entry.examples, entry.reason
        for example in entry.examples:
            assert all(("mapped" in example.case) == (mode == "vmap") for mode in entry.modes), entry.reason
            api = dialect.apis[example.api or entry.apis[0]]
            tested = Implementation(dialect, api, entry.releases[0], frozenset(), "cpu", entry.modes[0])
            subject = subject_for(tested)
            (features,) = subject.measure(subject.load(stored_case(example.case), baseline.path.parent).batch)
            assert example.phase in entry.phases and entry.condition.holds(features), entry.reason
    assert len({entry.reason for entry in baseline.entries}) == len(baseline.entries)


def test_a_baseline_opens_again_after_a_finding_with_a_huge_case(campaign, tmp_path):
    folder, _ = campaign("-b", "numpy", "--api", "numpy.take")
    finding = msgspec.json.decode((folder / "report.json").read_bytes(), type=Report).findings[0]
    finding.known, finding.example.case["data"] = False, np.arange(0.5, 250_000).tolist()
    update_baseline(read_baseline(tmp_path / "known.toml", missing_ok=True), [], [finding])
    assert read_baseline(tmp_path / "known.toml").entries[0].fits_finding(finding)
