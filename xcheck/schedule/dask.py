"""Running jobs on a Dask cluster. Each of its workers needs xcheck, and makes its own environments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xcheck.backends.backend import resolve
from xcheck.backends.dialect import device_kind
from xcheck.backends.process import checkpoint, close_hosts
from xcheck.errors import XcheckError
from xcheck.results.events import Counted, Event, Listener
from xcheck.schedule.processes import Job, run_in_turn

GPU = "GPU"  # the resource that a worker declares with `dask worker --resources GPU=1`
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise XcheckError("--scheduler needs Dask. Install xcheck with its `dask` extra.") from None
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise XcheckError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self.client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            self.close()
            raise XcheckError(f"the Dask scheduler at {address} has no workers") from None
        self.width: int = sum(self.client.nthreads().values())

    def run(self, jobs: Sequence[Job], emit: Listener) -> None:
        """Dask runs a job again if its worker is lost. A job's events come together, when it is done."""
        from distributed import KilledWorker, as_completed

        needs = [None if device_kind(job.unit.device) == "cpu" else {GPU: 1} for job in jobs]
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        if any(needs) and not any(worker["resources"].get(GPU) for worker in workers):
            raise XcheckError(f"no worker of the cluster declares a GPU. Start one with --resources {GPU}=1.")
        futures = [
            self.client.submit(_run_there, job, pure=False, resources=need)
            for job, need in zip(jobs, needs, strict=True)
        ]
        for future in as_completed(futures, loop=self.client.loop):
            try:
                events = future.result()
            except (KilledWorker, ImportError) as error:
                raise XcheckError(f"the cluster could not run a unit: {error}") from None
            for event in events:
                emit(event)

    def close(self) -> None:
        self.client.close()


class _UnwantedError(Exception):
    """The client has cancelled the job, or is gone."""


def _run_there(job: Any) -> list[Event]:
    """Paths mean nothing on another machine, so the backend is looked up again."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:  # Dask only marks a running task, and lets it run to its end
        if task.state == "cancelled":
            raise _UnwantedError

    unit = job.unit
    backend = resolve(unit.backend.label, unit.device, unit.backend.imports)
    events: list[Event] = []
    token = checkpoint.set(stop_if_unwanted)
    try:
        backend.install(lambda line: stop_if_unwanted())
        run_in_turn([replace(job, unit=replace(unit, backend=backend))], events.append)
    except _UnwantedError:
        close_hosts()
        raise
    finally:
        checkpoint.reset(token)
    return [event for event in events if not isinstance(event, Counted) or event.result.complete]
