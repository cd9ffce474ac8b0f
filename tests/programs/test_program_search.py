"""Programs under a small compiler for NumPy, into which faults are planted."""

import json
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest
from backend_reports import new_findings

from xcheck.backends.backend import resolve
from xcheck.backends.dialect import Pace, Stage
from xcheck.backends.loading import ADAPTERS
from xcheck.execute.unit import Unit
from xcheck.results.baseline import read_baseline, update_baseline
from xcheck.search.loop import Budget, SearchJob
from xcheck.testing.outcome import UnitLog

COMPILER = """
import os, types

def faulty(name):
    return name in os.environ["FAULTS"]

def not_flipped(x, axis):
    return x

def compiled(function, last="back end"):
    with open(os.environ["COMPILES"], "a") as log:
        log.write(f"{function.__code__.co_argcount}\\n")
    own = types.SimpleNamespace(**vars(np))
    if faulty("flip"):
        own.flip = not_flipped
    if faulty("concatenate") and last == "back end":
        own.concatenate = lambda arrays, axis, right=np.concatenate: right(arrays[::-1], axis)
    if faulty("raises"):
        own.where = None
    if faulty("in packs") and function.__code__.co_argcount > 12:
        own.roll = lambda x, shift, axis: x.copy()

    def run(*operands):
        before, function.__globals__["np"] = function.__globals__["np"], own
        try:
            return function(*operands)
        finally:
            function.__globals__["np"] = before

    return run

if faulty("eager"):
    np.roll = lambda x, shift, axis: x.copy()
"""
PACE = Pace(max_cases_per_batch=2, shapes_per_signature=2, pack=10, all_probes=False)


@pytest.fixture
def search(tmp_path):
    (tmp_path / "adapter.py").write_text((ADAPTERS / "numpy.py").read_text() + COMPILER)
    numpy = resolve("numpy")
    stages = [Stage(name="front end", options={"last": "front end"}), Stage(name="back end")]
    file = msgspec.structs.replace(numpy.dialect.file, stages=stages, pace=numpy.dialect.file.pace | {"compiled": PACE})
    dialect = replace(numpy.dialect, file=file)

    def run(faults, *baselines, api="numpy.program", cases=600):
        variables = ("FAULTS", faults), ("COMPILES", str(tmp_path / "compiles"))
        backend = replace(numpy, adapter=tmp_path / "adapter.py", dialect=dialect, variables=variables)
        log = UnitLog(0, list(baselines))
        SearchJob(Unit(backend, dialect.apis[api], mode="compiled"), budget=Budget(cases), baselines=baselines).run(log)
        return log.report()

    return run


def compiles(tmp_path):
    return len((tmp_path / "compiles").read_text().split())


def test_a_right_compiler_passes_with_few_compiles(search, tmp_path):
    report = search("")
    (result,) = report.results
    assert (report.findings, result.cases, result.shortfall) == ([], 600, "")
    assert result.programs > 250 and compiles(tmp_path) < result.programs / 8


def test_the_shapes_of_one_op_are_packed_too(search, tmp_path):
    report = search("", api="numpy.take_along_axis")
    assert new_findings(msgspec.to_builtins(report)) == [] and report.results[0].cases == 600
    assert max(map(int, (tmp_path / "compiles").read_text().split())) >= 12


def test_a_frequent_fault_hides_no_rare_one_and_each_has_its_stage(search, tmp_path):
    findings = search("flip concatenate", cases=1500).findings
    steps = {one.stage: [line.partition(" = ")[2].partition("(")[0] for line in one.program] for one in findings}
    assert steps == {"front end": ["flip"], "back end": ["concatenate"]} and len(findings) == 2
    for faults, status in (("flip concatenate", 1), ("", 0)):
        variables = {"FAULTS": faults, "COMPILES": str(tmp_path / "compiles")}
        runs = [
            subprocess.run([sys.executable, "-c", one.script], env=variables, capture_output=True) for one in findings
        ]
        assert [(one.returncode, b"not equal" in one.stderr) for one in runs] == [(status, bool(status))] * 2


def test_a_program_that_raises_spoils_no_other_of_its_pack(search):
    report = search("raises flip")
    assert {(one.symptom, len(one.program)) for one in report.findings} == {("error", 1), ("wrong", 1)}


def test_a_wrong_answer_that_only_a_pack_gives_is_no_pass(search):
    (finding,) = search("in packs", cases=200).findings
    assert not finding.confirmed and any("roll" in line for line in finding.program)


def test_a_fault_that_eager_mode_shares_is_its_own(search):
    (finding,) = search("eager").findings
    assert (finding.mode, finding.stage, finding.trigger) == ("eager", "", ["step_roll"])
    assert "compiled(" not in finding.script


def test_a_baseline_accepts_that_fault_and_no_other(search, tmp_path):
    report, path = search("flip"), tmp_path / "known.toml"
    update_baseline(read_baseline(path, missing_ok=True), report.results, report.findings)
    known = {one.stage: one.known for one in search("flip concatenate", read_baseline(path), cases=1500).findings}
    assert known == {"front end": True, "back end": False}


def test_an_edited_program_is_tried_on_each_backend(xcheck, tmp_path):
    (tmp_path / "vendor.py").write_text("import numpy\nnumpy.flip = lambda x, axis: x\n")
    case = {"op": "program", "program": "np[[1]] = 20\nnp += flip(np, 0)\n", "operands": {"np": [1, 2, 3, 4]}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    assert "[5., 23., 23., 5.]" in xcheck("try", tmp_path / "case.json", "-b", "numpy", status=0).stdout
    faulty = ("try", tmp_path / "case.json", "-b", "numpy", "--import", "vendor", "--json")
    (verdict,) = json.loads(xcheck(*faulty, env={"PYTHONPATH": str(tmp_path)}, status=1).stdout)["verdicts"]
    assert verdict["word"] == "differs silently" and verdict["details"][0].startswith("np[0] is 2.0, and 5.0")
