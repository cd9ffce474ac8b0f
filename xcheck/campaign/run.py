"""A whole campaign: a search of every unit, then the other backends' word on what was found."""

from dataclasses import dataclass

from xcheck.campaign.baseline import Baseline
from xcheck.campaign.events import Listener, Planned
from xcheck.campaign.lanes import Scheduler
from xcheck.campaign.ledger import Ledger
from xcheck.campaign.search import Budget, SearchJob, share_of
from xcheck.campaign.unit import Unit
from xcheck.campaign.witness import witness_jobs
from xcheck.generate.space import Size


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    cases: int | None = None  # for each unit
    seconds: float | None = None  # for all of them
    size: Size = "all"


def search_jobs(units: list[Unit], effort: Effort, baselines: list[Baseline], lanes: int = 1) -> list[SearchJob]:
    entries = [entry for baseline in baselines for entry in baseline.entries]
    weights = [share_of(unit.api) for unit in units]
    jobs = []
    for unit, weight in zip(units, weights, strict=True):
        seconds = effort.seconds and effort.seconds * min(1, weight * lanes / sum(weights))
        apis = unit.api.name, unit.api.like
        watched = {
            entry.condition: None for entry in entries if entry.covers(unit.backend.name, apis, unit.device, unit.mode)
        }
        jobs.append(SearchJob(unit, effort.seed, Budget(effort.cases, seconds), effort.size, tuple(watched)))
    return jobs


def run_campaign(jobs: list[SearchJob], scheduler: Scheduler, ledger: Ledger, emit: Listener) -> None:
    """`emit` must pass every event on to `ledger`. Units that the ledger has complete already are not run again."""
    open_jobs = [job for job in jobs if not (done := ledger.results.get(job.unit.key)) or not done.complete]
    emit(Planned(len(open_jobs)))
    try:
        scheduler.run(open_jobs, emit)
        scheduler.run(witness_jobs([job.unit for job in jobs], ledger.report(complete=False).findings), emit)
    finally:
        scheduler.close()
