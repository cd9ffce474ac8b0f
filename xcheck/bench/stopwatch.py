"""The controller's end of the timing job."""

import hashlib
from pathlib import Path

from xcheck.backends.process import Death, Worker
from xcheck.backends.requests import call_of
from xcheck.execute.runner import Runner
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import Array
from xcheck.spec.files import blaming
from xcheck.spec.formula_case import FormulaCase
from xcheck.worker.messages import Times, TimingRequest

_CPU_SECONDS = 300  # for each thread; a compiler may need minutes
_MOST_MAPPED_THRESHOLD = 32 * 2**20


def timing_variables(threads: int) -> tuple[tuple[str, str], ...]:
    """The environment of a worker that is timed."""
    variables = {
        "OMP_NUM_THREADS": threads,
        "MKL_NUM_THREADS": threads,
        "NPROC": threads,  # XLA sizes its pools by this, before any hook can run
        # glibc raises these two limits as a program frees large blocks, and below them memory is reused without page
        # faults. Starting at the top makes a time that of a long-running program, whatever was timed before it.
        "MALLOC_MMAP_THRESHOLD_": _MOST_MAPPED_THRESHOLD,
        "MALLOC_TRIM_THRESHOLD_": 8 * _MOST_MAPPED_THRESHOLD,
    }
    return tuple((name, str(value)) for name, value in variables.items())


class Stopwatch:
    """Operands reach the workers as files in `folder`: each is written once, and read in every round."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.folder, self.threads = folder, threads

    def request(self, runner: Runner, case: FormulaCase, passes: dict[str, int]) -> TimingRequest:
        """`passes` has the traffic of each pass, which is the size of the copy to time beside it."""
        return TimingRequest(
            job="timing",
            target=runner.unit.target,
            call=call_of(case, runner.subject.keywords(case.batch)),
            operands={name: (one.dtype.name, one.shape, self._file(one)) for name, one in case.operands.items()},
            passes=passes,
            threads=self.threads,
            first_only=False,
        )

    def _file(self, array: Array) -> str:
        contents = in_plain_numpy(array).tobytes()
        path = self.folder / hashlib.sha256(contents).hexdigest()
        if not path.exists():
            with blaming(path):
                path.write_bytes(contents)
        return str(path)

    def run(self, worker: Worker, request: TimingRequest, first_only: bool = False) -> dict[str, Times]:
        reply = worker.time(request | {"first_only": first_only}, _CPU_SECONDS * self.threads)
        if isinstance(reply, Death):
            return {phase: {"error": reply.detail} for phase in request["passes"]}
        return reply
