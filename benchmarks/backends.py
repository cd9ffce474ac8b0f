"""For each backend and mode: the cost of a default run, the pace of a search, and its share of the bare call rate.

Usage: python benchmarks/backends.py [--seed N] [--only pace|run] [BACKEND[:MODE][/DEVICE]]...

The default run has -j 1, and its report is kept in reports/backends. The pace is that of the backend's first API, a
gather, without start-up, probes and triage. The calls that passed are then made again in bare_loop.py.
"""

import argparse
import os
import pickle
import tempfile
from collections import deque
from contextlib import contextmanager
from pathlib import Path

import psutil
from trees import CHECKOUT, cpu_seconds_of, watch_run

from xcheck.backends.catalogue import usable_dialects
from xcheck.backends.process import close_hosts, host_for
from xcheck.backends.requests import run_request
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.execute.selection import Selection, select_units
from xcheck.search.loop import Budget, Search, SearchJob
from xcheck.worker.messages import ScriptRequest

TIMES_THE_DEFAULT = {True: 5, False: 1}  # cases of the sample, by whether shapes are cheap
MOST_SECONDS = 600


class RecordedSearch(Search):
    def __init__(self, job, runner):
        super().__init__(job, runner, lambda event: None)
        self.passed, self.cpu_aside = [], 0
        self.count, self.tally.add = self.tally.add, self.record

    def record(self, draw, verdict):
        self.count(draw, verdict)
        if verdict == Verdict() and draw.ruling.status == "defined":
            self.passed.append(draw.batch)

    @contextmanager
    def _off_the_clock(self):
        start = cpu_seconds_of(psutil.Process())
        with super()._off_the_clock():
            yield
        self.cpu_aside += cpu_seconds_of(psutil.Process()) - start


@contextmanager
def cold_compiler():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
        yield Path(folder)
        close_hosts()


def pace(unit, seed):
    cases = unit.pace.cases * TIMES_THE_DEFAULT[unit.pace.shapes_are_cheap]
    with cold_compiler(), Runner(unit) as runner:
        search = RecordedSearch(SearchJob(unit, seed, Budget(cases)), runner)
        batches = [search.stream.plain(frozenset()).batch]
        runner.send(batches[0])
        start = cpu_seconds_of(psutil.Process())
        search.run()
        rate = search.result.cases / (cpu_seconds_of(psutil.Process()) - start - search.cpu_aside)
    subject = runner.subject
    requests = [run_request(subject.call(one), subject.inputs(one), one.derivative) for one in batches + search.passed]
    with cold_compiler() as folder:
        (path := folder / "requests").write_bytes(pickle.dumps((unit.target, requests), protocol=5))
        script = f"{Path(__file__).with_name('bare_loop.py').read_text()}\nmain({str(path)!r})"
        error = host_for(unit.backend).worker(unit.target).ask(ScriptRequest(job="script", text=script), MOST_SECONDS)
        assert not error, error
        bare = sum(map(len, search.passed)) / float(path.read_text())
    return f"{unit.api.name} at {rate:.0f} cases/s, {rate / bare:.0%} of the bare {bare:.0f}/s"


def default_run(unit, seed):
    name, mode, device = unit.backend.name, unit.mode, unit.device
    folder = CHECKOUT / "reports" / "backends" / f"{name}-{mode}-{device}-{seed}"
    with cold_compiler():
        options = "-b", name, "--mode", mode, "--device", device, "--seed", seed, "-j", 1
        ((seconds, report),) = deque(watch_run(CHECKOUT, folder, *options), maxlen=1)
    assert report["complete"], folder
    cases, new = sum(one["cases"] for one in report["results"]), sum(not one["known"] for one in report["findings"])
    return f"default run {seconds:.0f} CPU-s, {cases / seconds:.0f} cases/s, {len(report['findings'])} bugs, {new} new"


def all_rows():
    on_cpu = [one for one in usable_dialects() if one.name not in ("cupy", "singa")]
    return [*(f"{one.name}:{mode}" for one in on_cpu for mode in one.file.pace), "onnxruntime/webgpu"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", nargs="*", default=all_rows())
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["pace", "run"])
    asked = parser.parse_args()
    for row in asked.rows:
        label, _, device = row.partition("/")
        name, _, mode = label.partition(":")
        unit, *_ = select_units(Selection([name], [], [], device or "cpu", mode or "eager", searches=True), print)
        parts = [part for name, part in (("run", default_run), ("pace", pace)) if asked.only in (None, name)]
        print(f"{row}: {'; '.join(part(unit, asked.seed) for part in parts)}", flush=True)
