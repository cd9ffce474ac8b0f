"""A whole campaign: a search of every unit, then the other backends' word on what was found."""

from dataclasses import dataclass, replace

from xcheck.execute.unit import Unit
from xcheck.results.baseline import Baseline
from xcheck.results.builder import ReportBuilder
from xcheck.results.events import Listener, Planned
from xcheck.schedule.cross_check import cross_check_jobs
from xcheck.schedule.processes import Scheduler
from xcheck.search.loop import Budget, SearchJob, share_of
from xcheck.spec.vocabulary import Size


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    cases: int | None = None  # for each unit
    seconds: float | None = None  # for all of them
    size: Size = "all"


def search_jobs(units: list[Unit], effort: Effort, baselines: list[Baseline], width: int = 1) -> list[SearchJob]:
    weights = [share_of(unit.api) for unit in units]
    jobs = []
    for unit, weight in zip(units, weights, strict=True):
        seconds = effort.seconds and effort.seconds * min(1, weight * width / sum(weights))
        places = [replace(unit, mode=mode).place(version="") for mode in (unit.mode, "eager")]
        own = tuple(Baseline(one.path, [it for it in one.entries if any(map(it.is_at, places))]) for one in baselines)
        jobs.append(SearchJob(unit, effort.seed, Budget(effort.cases, seconds), effort.size, own))
    return jobs


def run_campaign(jobs: list[SearchJob], scheduler: Scheduler, builder: ReportBuilder, emit: Listener) -> None:
    """`emit` must pass every event on to `builder`. Units that the builder has complete already are not run again."""
    open_jobs = [job for job in jobs if not (done := builder.results.get(job.unit.key)) or not done.complete]
    emit(Planned(len(open_jobs)))
    try:
        scheduler.run(open_jobs, emit)
        scheduler.run(cross_check_jobs([job.unit for job in jobs], builder.report(complete=False).findings), emit)
    finally:
        scheduler.close()
