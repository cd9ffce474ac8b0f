"""`xcheck bench`."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from xcheck.backends.process import close_hosts
from xcheck.bench.run import Bench
from xcheck.bench.workloads import select_jobs
from xcheck.cli import options
from xcheck.config import load_config
from xcheck.errors import XcheckError, printable
from xcheck.execute.selection import Selection, chosen_apis, select_units
from xcheck.report.folder import ReportFolder
from xcheck.report.terminal.console import plain
from xcheck.report.terminal.progress import LiveProgress
from xcheck.report.terminal.timings import show_timings
from xcheck.results.builder import new_report


@click.command("bench")
@click.argument("cases", nargs=-1, type=options.PATH, metavar="[CASE.json|DIR]...")
@options.backends
@click.option("-w", "--workload", "workloads", multiple=True, metavar="NAME", help="May be repeated.  [default: all]")
@click.option("--size", "sizes", multiple=True, metavar="SIZE", help="small, medium or large.  [default: all]")
@click.option("--api", "apis", multiple=True, metavar="NAME", help="Choose among these native APIs only.")
@options.device
@options.mode
@click.option("--threads", type=click.IntRange(1, 1024), default=1, metavar="N", help="On the CPU.  [default: 1]")
@click.option("--rounds", type=click.IntRange(1, 1000), default=7, metavar="N", help="Samples of each.  [default: 7]")
@options.imports
@options.out
@options.overwrite
def command(cases: tuple[Path, ...], out: Path | None, overwrite: bool, **asked: Any) -> None:
    """Time workloads from real models, or your own cases, on each backend.

    Exits 1 if an API gave a wrong result that no known bug explains.
    """

    sys.exit(run_bench(cases, asked, out, overwrite))


def run_bench(cases: tuple[Path, ...], asked: dict[str, Any], out: Path | None, overwrite: bool) -> int:
    config = load_config(Path.cwd()).overridden(device=asked["device"], mode=asked["mode"])
    selection = Selection(asked["backends"], (), asked["apis"], config.device, config.mode, asked["imports"])
    report = new_report(0, asked | {"device": config.device, "mode": config.mode, "files": list(map(str, cases))})
    progress = LiveProgress(options.console(stderr=True))

    def show_step(step: int, steps: int, text: str) -> None:
        progress.bar.update(progress.task, completed=step, total=steps, description=printable(text))

    bench = Bench(select_jobs(cases, asked["workloads"], asked["sizes"]), asked["threads"], asked["rounds"], show_step)
    stopped: BaseException | None = None
    chosen_apis(selection)
    with ReportFolder.claim(out, config.root, reuse=overwrite) as folder:
        folder.begin(report)
        start = time.perf_counter()
        with progress:
            try:
                units = select_units(selection, progress)
                report.devices = progress.devices
                close_hosts()
                start = time.perf_counter()
                bench.run(units)
            except (KeyboardInterrupt, Exception) as error:
                stopped = error
        report.timings, report.seconds, report.complete = bench.timings(), time.perf_counter() - start, not stopped
        timed = any(timing.samples for timing in report.timings)
        if timed or not isinstance(stopped, XcheckError):
            try:
                folder.save(report)
            finally:
                show_timings(options.console(), report)
            options.console().print(plain(f"Report: {folder.path}"), soft_wrap=True)
        if stopped is not None:
            raise stopped
    if any(timing.wrong and not timing.known for timing in report.timings):
        return 1
    if not timed:
        raise XcheckError("nothing could be timed")
    return 0
