"""Batches that are run ahead of their turn are all judged, and the clock does not change which cases are drawn."""

from dataclasses import replace

import pytest

import xcheck
from xcheck.backends.backend import resolve
from xcheck.backends.loading import ADAPTERS
from xcheck.execute import lookahead
from xcheck.execute.unit import Unit
from xcheck.results.events import Counted, Found
from xcheck.search.loop import Budget, SearchJob

# Each goes wrong in one call, long after the windows have grown.
FAULT = """
calls = []
def take_along_axis(data, indices, axis):
    import os
    out = np.take_along_axis(data, indices, axis)
    calls.append(axis)
    if len(calls) > 300 and out.size and not os.path.exists({marker!r}):
        open({marker!r}, "w").close()
        {fault}
    return out
"""


def search(backend, cases):
    events = []
    unit = Unit(backend, backend.dialect.apis["numpy.take_along_axis"])
    SearchJob(unit, budget=Budget(cases), size="small").run(events.append)
    *_, result = (one.result for one in events if isinstance(one, Counted))
    return result, [one.finding for one in events if isinstance(one, Found)]


@pytest.mark.parametrize(("fault", "kind"), [("out = out[None]", "shape"), ("os.abort()", "crash")])
def test_a_fault_that_shows_once_in_a_window_is_a_finding(tmp_path, monkeypatch, fault, kind):
    planted = FAULT.format(marker=str(tmp_path / "shown"), fault=fault)
    (tmp_path / "adapter.py").write_text((ADAPTERS / "numpy.py").read_text() + planted)
    failed_ahead, run = [], lookahead.Lookahead.run

    def watched(self, window):
        done = run(self, window)
        failed_ahead.extend(ran for ran in done if ran and ran.verdict.failures)
        return done

    monkeypatch.setattr(lookahead.Lookahead, "run", watched)
    monkeypatch.setattr(lookahead, "_MOST_SECONDS", 60)
    _, findings = search(replace(resolve("numpy"), adapter=tmp_path / "adapter.py"), 600)
    assert len(failed_ahead) == 1
    assert [(one.kind, one.confirmed) for one in findings] == [(kind, False)]


def test_a_slow_machine_checks_the_same_cases(monkeypatch):
    fast, _ = search(resolve("numpy"), 800)
    monkeypatch.setattr(lookahead, "_MOST_SECONDS", 0)
    slow, _ = search(resolve("numpy"), 800)
    assert (fast.cases, fast.features, fast.refused) == (800, slow.features, slow.refused)


def test_a_reference_runs_once_for_each_case(tmp_path):
    def reference(table, ids):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(".")
        return table[ids]

    operands = {"table": xcheck.Values("rows dim"), "ids": xcheck.Indices("tokens", into="rows")}
    xcheck.check(lambda table, ids: table[ids], reference=reference, operands=operands, cases=300, size="small")
    assert 200 < len((tmp_path / "calls").read_text()) < 360
