"""`xcheck run`."""

import os
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from xcheck.backends.catalogue import usable_dialects
from xcheck.cli import options
from xcheck.cli.status import exit_status
from xcheck.config import Config, load_config
from xcheck.errors import UsageError, XcheckError
from xcheck.execute.selection import Selection, chosen_apis, install, select_units, shard
from xcheck.execute.unit import Unit
from xcheck.report.folder import Autosave, ReportFolder, read_report
from xcheck.report.terminal.console import plain, show_report
from xcheck.report.terminal.progress import LiveProgress
from xcheck.report.text import plural
from xcheck.results.baseline import Baseline, read_baseline, shipped_baselines, update_baseline
from xcheck.results.builder import ReportBuilder, new_report
from xcheck.results.events import Counted, Event, Found, Listener
from xcheck.results.schema import Report
from xcheck.schedule.campaign import Effort, run_campaign, search_jobs
from xcheck.schedule.dask import Cluster
from xcheck.schedule.processes import ProcessPool, Scheduler
from xcheck.spec.files import blaming

_SEARCH_SETTINGS = ("seed", "time", "cases", "device", "mode", "size")
_LIST_SETTINGS = ("backends", "ops", "apis", "imports", "shard")


def _shard(ctx: click.Context, parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    number, _, shards = text.partition("/")
    if not (number.isdecimal() and shards.isdecimal() and 1 <= int(number) <= int(shards)):
        raise click.BadParameter(f"{text!r} is not K/N with K from 1 to N")
    return int(number), int(shards)


@click.command("run")
@options.backends
@click.option("--op", "ops", multiple=True, metavar="OP", help="Only this op. May be repeated.")
@click.option("--api", "apis", multiple=True, metavar="NAME", help="Only this native API. May be repeated.")
@options.device
@options.mode
@click.option(
    "--size",
    type=click.Choice(["small", "large", "all", "huge"]),
    help="Small is under 128 elements. Huge is past 2^31, and not part of all.  [default: all]",
)
@click.option("--time", type=click.FloatRange(0, 1e9, min_open=True), metavar="SECONDS", help="For the whole search.")
@click.option("--cases", type=click.IntRange(1), metavar="N", help="For each API.  [default: set by its dialect]")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="APIs at a time.  [default: the cores, up to 8]"
)
@options.out
@options.overwrite
@click.option("--resume", is_flag=True, help="Go on with the unfinished run in --out, or the latest one.")
@click.option("--baseline", metavar="FILE", help="Your accepted findings.")
@click.option("--update-baseline", is_flag=True, help="Add the new findings to it, and drop its stale entries.")
@click.option("--strict", is_flag=True, default=None, help="Known findings set the exit status too.")
@options.imports
@click.option("--shard", callback=_shard, metavar="K/N", help="Run one share of the APIs. See `xcheck merge`.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(
    out: Path | None,
    overwrite: bool,
    resume: bool,
    update_baseline: bool,
    jobs: int | None,
    scheduler: str | None,
    **asked: Any,
) -> None:
    """Search backends for bugs."""

    if resume and overwrite:
        raise UsageError("give --resume or --overwrite, not both")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    campaign = CampaignCommand(asked, out, resume, update_baseline)
    usual = 1 if campaign.config.size == "huge" else min(cores, 8)  # a huge case may take most of the memory
    sys.exit(campaign.run(jobs or usual, scheduler, overwrite))


class CampaignCommand:
    def __init__(self, asked: dict[str, Any], out: Path | None, resume: bool, update: bool) -> None:
        config = load_config(Path.cwd())
        self.out, self.update = out, update
        self.earlier = None
        self.started = False  # whether any unit has been heard from
        asked = {name: list(value) if isinstance(value, tuple) else value for name, value in asked.items()}
        if update:  # the file to write is never one that only a report names
            asked["baseline"] = asked["baseline"] or config.baseline
            if not asked["baseline"]:
                raise UsageError("--update-baseline needs --baseline FILE")
        if resume:
            self.out = out or (config.root / "latest").resolve()
            self.earlier = read_report(self.out)
            asked = _resumed(asked, self.earlier, self.out, update)
            config = msgspec.structs.replace(config, time=None, cases=None)  # the default budget is a setting too
        self.config = config.overridden(**{name: asked.get(name) for name in Config.__struct_fields__})
        self.settings = {name: getattr(self.config, name) for name in _SEARCH_SETTINGS}
        self.settings |= {name: asked[name] or [] for name in _LIST_SETTINGS}
        baseline = self.config.baseline and str(Path(self.config.baseline).absolute())
        self.settings |= {"strict": self.config.strict, "baseline": baseline, "update_baseline": update}
        self.baseline = self._own_baseline()
        self.baselines = [*filter(None, [self.baseline])]

    def _own_baseline(self) -> Baseline | None:
        if self.config.baseline is None:
            return None
        return read_baseline(Path(self.config.baseline), missing_ok=self.update)

    def run(self, processes: int, address: str | None, overwrite: bool) -> int:
        config, settings = self.config, self.settings
        names = settings["backends"], settings["ops"], settings["apis"]
        selection = Selection(*names, config.device, config.mode, tuple(settings["imports"]), searches=True)
        chosen = chosen_apis(selection)
        self.baselines += shipped_baselines(backend.dialect for backend in chosen)
        if not selection.backends:
            _say_what_is_missing([backend.name for backend in chosen])
            settings["backends"] = [backend.label for backend in chosen]
        start = msgspec.structs.replace(self.earlier or new_report(config.seed, {}), settings=settings)
        with ReportFolder.claim(self.out, config.root, reuse=overwrite or self.earlier is not None) as folder:
            folder.begin(start)
            with LiveProgress(options.console(stderr=True)) as progress:
                units = self._units(selection, progress)
                builder = ReportBuilder(start, self.baselines, [unit.key for unit in units])
                stopped: BaseException | None = None
                try:
                    listeners: list[Listener] = [builder, Autosave(folder, builder), progress]
                    self._search(units, _scheduler(address, processes), builder, listeners)
                except (KeyboardInterrupt, Exception) as error:
                    stopped = error
            report = builder.report(complete=stopped is None)
            if self.started or not isinstance(stopped, XcheckError):
                _save_and_show(report, folder)
            if stopped is not None:
                raise stopped
        return self._conclude(report)

    def _units(self, selection: Selection, progress: Listener) -> list[Unit]:
        units = select_units(selection, progress, installed=False)
        if not self.settings["shard"]:
            return units
        self.settings["units"] = len(units)  # for `merge`: machines can differ in their devices and dialects
        return shard(units, *self.settings["shard"])

    def _search(
        self, units: list[Unit], scheduler: Scheduler, builder: ReportBuilder, listeners: list[Listener]
    ) -> None:
        def emit(event: Event) -> None:
            self.started |= isinstance(event, Counted | Found)
            for listener in listeners:
                listener(event)

        if isinstance(scheduler, ProcessPool):  # a cluster's workers make their own environments
            install([unit.backend for unit in units], emit)
        effort = Effort(self.config.seed, self.config.cases, self.config.time, self.config.size)
        run_campaign(search_jobs(units, effort, self.baselines, scheduler.width), scheduler, builder, emit)

    def _conclude(self, report: Report) -> int:
        if self.settings["shard"] and all(result.skipped for result in report.results):
            options.console().print(plain("This shard has no API to run. Merge it with the others all the same."))
            return 0
        status = exit_status(report, self.config.strict)
        if not self.update or self.baseline is None:
            return status
        added, dropped = update_baseline(self.baseline, report.results, report.findings)
        options.console().print(
            plain(f"{self.baseline.path}: added {plural(added, 'finding')}, dropped {dropped} stale."), soft_wrap=True
        )
        return status if self.config.strict else 0


def _say_what_is_missing(running: list[str]) -> None:
    others = [one.name for one in usable_dialects() if one.name not in running and one.file.installs]
    if others:
        text = f"Running {', '.join(running)}. Name others with -b, and they are installed: {', '.join(others)}."
        options.console(stderr=True).print(plain(text, "dim"))


def _save_and_show(report: Report, folder: ReportFolder) -> None:
    try:
        folder.save(report)
    finally:  # on a full disk, the terminal is all that there is
        show_report(options.console(), report, folder.path, in_full=bool(report.settings.get("strict")))


def _scheduler(address: str | None, processes: int) -> Scheduler:
    if address is None:
        return ProcessPool(processes)

    return Cluster(address)


def _resumed(asked: dict[str, Any], earlier: Report, folder: Path, update: bool) -> dict[str, Any]:
    """The earlier run's settings. Those that run code or write a file are not taken from it, but typed again."""
    if "seed" not in earlier.settings:
        raise UsageError(f"the report in {folder} is not from `xcheck run`, so it cannot be resumed")
    with blaming(folder):
        stored = {name: earlier.settings.get(name) for name in (*_SEARCH_SETTINGS, *_LIST_SETTINGS)}
        for name in _LIST_SETTINGS:
            stored[name] = msgspec.convert(stored[name] or [], list[int] if name == "shard" else list[str])
        baseline = msgspec.convert(earlier.settings.get("baseline"), str | None)
    for name, value in stored.items():
        if asked[name] not in (None, [], value):
            raise UsageError(f"the run in {folder} had {name} = {value!r}, so it cannot go on with {asked[name]!r}")
    if stored["imports"] and not asked["imports"]:
        raise UsageError(f"to resume, give --import again for each of {stored['imports']}")
    if any("=" in label for label in stored["backends"] or ()) and not asked["backends"]:
        raise UsageError(f"to resume, give -b again for each of {stored['backends']}")
    if earlier.settings.get("update_baseline") and not update:
        raise UsageError(f"to resume, give --baseline {baseline} and --update-baseline again")
    strict = asked["strict"] or earlier.settings.get("strict") is True or None
    return asked | stored | {"strict": strict, "baseline": asked["baseline"] or baseline}
