"""Blind searches on kernels with planted bugs, and on right ones."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import derived_loops
import pytest
import tomlkit

from xcheck.backends.backend import resolve
from xcheck.backends.loading import read_dialect
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.events import Found
from xcheck.search.loop import Budget, SearchJob
from xcheck.triage.examples import stored_case
from xcheck.triage.trigger import TriggerSearch

ADAPTER = Path(derived_loops.__file__)


@pytest.fixture
def search(tmp_path):
    def run(call, op, attrs, rules=(), cases=1500, most_bugs=1):
        api = {"name": call, "call": call, "op": op, "source": "a test", "attrs": attrs}
        rules = [{"when": ["outside_index"], "then": "inexpressible"}, *rules]
        file = {"module": "numpy", "version": "1", "dtypes": ["float32"], "index_dtypes": ["int64"], "apis": [api]}
        (tmp_path / "d.toml").write_text(tomlkit.dumps(file | {"rules": [one | {"source": "a test"} for one in rules]}))
        dialect = read_dialect("loops", tmp_path / "d.toml", ADAPTER)
        backend = replace(resolve(f"numpy={sys.executable}"), label="loops", dialect=dialect, adapter=ADAPTER)
        events = []
        SearchJob(Unit(backend, dialect.apis[call]), budget=Budget(cases), most_bugs=most_bugs).run(events.append)
        return [event.finding for event in events if isinstance(event, Found)], events[-1].result

    return run


@pytest.mark.parametrize(
    ("call", "op", "attrs", "needs", "line"),
    [
        ("a_negative_step_is_lost_beside_an_array", "subscript", {}, {"negative_step"}, "out = data[::-1, "),
        ("a_mask_beside_none_selects_in_reverse", "subscript", {}, {"new_axis", "mask_item"}, "out = data["),
        ("iadd_adds_each_duplicate", "subscript", {"access": "iadd"}, {"duplicate_index"}, "data[i] += updates"),
        ("masked_scatter_reads_by_position", "masked_scatter", {}, {"updates_corner"}, "out = masked_scatter("),
        (
            "a_mean_counts_the_padding",
            "embedding_bag",
            {"reduce": "mean", "boundaries": "offsets"},
            {"padding_index"},
            "out = embedding_bag(",
        ),
        ("an_empty_segment_repeats_the_next", "segment_reduce", {}, {"empty_segment"}, "out = segment_reduce("),
    ],
)
def test_a_planted_bug_shrinks_to_a_case_that_one_can_read(search, call, op, attrs, needs, line):
    (finding,), _ = search(call, op, attrs)
    assert needs <= set(finding.trigger) and finding.program[0].startswith(line) and len(finding.program[0]) < 110
    assert max(len(str(operand.values)) for operand in finding.case.operands().values()) < 40, finding.case
    script = subprocess.run([sys.executable, "-c", finding.script], capture_output=True, text=True)
    assert script.returncode == 1 and "AssertionError" in script.stderr, script.stderr


def test_a_case_that_lies_in_two_bugs_gets_the_trigger_of_one():
    def failing(batch, measured):
        return [has for has in measured if "advanced_key" in has and not has.isdisjoint(("new_axis", "empty"))]

    backend = resolve(f"numpy={sys.executable}")
    written = {"attrs": {"key": ":, None, [0]"}, "data": {"shape": [0, 1], "values": []}}
    with Runner(Unit(backend, backend.dialect.apis["numpy.ndarray.__getitem__:key"])) as runner:
        case = runner.subject.load(stored_case(written), Path())
        assert "empty" in TriggerSearch(case, runner, failing).trigger(thorough=False).written()


def test_a_crash_on_invalid_input_is_a_finding_whatever_the_docs_say(search):
    (finding,), result = search("short_updates_end_the_process", "scatter", {})
    assert (finding.kind, result.statuses["invalid"] > 0) == ("crash", True) and "low_rank_updates" in finding.features
    script = subprocess.run([sys.executable, "-c", finding.script], capture_output=True, text=True)
    assert "the child process failed" in script.stderr
    mended = finding.script.replace("os.abort()", "pass")
    assert subprocess.run([sys.executable, "-c", mended], capture_output=True).returncode == 0


def test_accepting_invalid_input_is_a_finding_where_the_docs_state_the_rule(search):
    kernel = "masked_scatter_reuses_short_updates", "masked_scatter", {}
    assert search(*kernel, cases=120)[0] == []
    (finding,), _ = search(*kernel, [{"when": ["short_updates"], "then": "raises"}])
    assert finding.kind == "accepts_invalid" and "short_updates" in finding.features


def test_numpy_has_no_finding_under_subscript(campaign):
    _, report = campaign("-b", "numpy", "--op", "subscript")
    assert report["findings"] == [] and len(report["results"]) == 2
    for result in report["results"]:
        assert result["statuses"]["must_raise"] > 40
        assert all(result["features"][name] > 20 for name in ("arrays_apart", "mask_item", "negative_step", "view"))
