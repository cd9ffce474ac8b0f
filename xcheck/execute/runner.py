"""One unit's worker together with its subject: cases in, verdicts out."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from types import TracebackType
from typing import Self, TypeAlias

import numpy as np

from xcheck.backends.contract import NOT_RUN, Ruling
from xcheck.backends.process import Death, Host, host_for
from xcheck.backends.requests import run_request
from xcheck.execute.costs import CostModel, operand_shapes
from xcheck.execute.judge import Judge, Verdict
from xcheck.execute.unit import Unit
from xcheck.results.schema import Phase
from xcheck.spec.case import Batch, Case
from xcheck.spec.vocabulary import REDUCTIONS, SIZES, Features
from xcheck.subject.failure import Failure
from xcheck.worker.messages import Group, RunRequest

FIRST_CALL_SECONDS = 20  # a first call may import or compile
_MOST_SECONDS_ASLEEP = 2.5  # times the patience, and twice that to confirm a hang
_MARGIN, _LONGEST_EXPECTED = 6, 120  # times what smaller cases took, and the most seconds that this gives
_DEVICE_PATIENCE = 5  # each fresh worker loads or compiles its kernels, and spins while others have the device
_SECONDS_PER_ELEMENT = 1e-5  # times the patience: enough for a kernel that is a loop in Python
_SECONDS_PER_HUGE_ELEMENT = 2e-8  # enough for a few copies
_RACE_REPEATS = 200  # a call is far cheaper than judging it, and the worker sends back only an answer that differs
_HISTORY_BATCHES, _HISTORY_ELEMENTS = 1500, 2**22

# Is told of a batch that failed, and of what its process had run before.
FailureListener: TypeAlias = Callable[[Batch, Ruling, Verdict, list[Batch]], None]


class Runner:
    """Where a method takes a `time_factor`, the worker gets that multiple of its usual time."""

    def __init__(self, unit: Unit, host: Host | None = None) -> None:
        self.unit = unit
        self.host = host or host_for(unit.backend)
        self.version = self.host.info["version"]
        self.subject = unit.subject_in(self.host.info)
        self.judge = Judge(self.subject, unit.api, unit.backend.dialect.file.not_implemented)
        self.worker = self.host.worker(unit.target)
        self.pace = unit.pace
        self.patience = self._usual_patience = max(self.pace.patience, 0 if unit.device == "cpu" else _DEVICE_PATIENCE)
        self.calls = 0
        self._costs = CostModel()
        self.deadline = inf  # by perf_counter. After it, batches are cut short and nothing more is shrunk.
        self.lost_device = False  # whether an error in the last batch left it unusable, which cost the worker
        # What this worker process has run, in case one of those cases is to blame for a later failure.
        self._history: list[Batch] = []
        self._history_elements = 0
        self._listeners: list[FailureListener] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.worker.retire()

    @property
    def is_late(self) -> bool:
        return time.perf_counter() > self.deadline

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        usual, self.deadline = self.deadline, min(self.deadline, time.perf_counter() + seconds)
        try:
            yield
        finally:
            self.deadline = usual

    def features_of(self, case: Case) -> Features:
        return self.subject.measure(case.batch)[0]

    def rule_on(self, case: Case, features: Features | None = None) -> Ruling:
        """For a case that did not come from this unit's generator."""
        return self.subject.rule_on(features or self.features_of(case)) if self.subject.admits(case) else NOT_RUN

    def restart_worker(self) -> None:
        self.worker.retire()
        self._history, self._history_elements = [], 0

    def warm_up(self, batch: Batch) -> None:
        """Make a first call, and let the fork server import the libraries that it needed."""
        if self.unit.device != "cpu":  # an import that looks for a GPU starts its driver, which no fork survives
            self.host.forget_preloads()
            return
        if isinstance(self.send(batch), Death):
            return
        libraries = self.worker.list_names("libraries", FIRST_CALL_SECONDS)
        self.restart_worker()
        if not isinstance(libraries, Death):
            self.host.preload(libraries)
        self.patience, self.calls = self._usual_patience, 0

    def keep_history_short(self) -> None:
        if len(self._history) > _HISTORY_BATCHES or self._history_elements > _HISTORY_ELEMENTS:
            self.restart_worker()

    def earlier_batches(self) -> list[Batch]:
        """What the process that gets the next batch has run."""
        return [] if self.worker.is_fresh else self._history.copy()

    @contextmanager
    def listening(self, listener: FailureListener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def send(self, batch: Batch, time_factor: float = 1, repeats: int = 1, bands: bool = True) -> list[Group] | Death:
        """The worker's raw reply."""
        subject = self.subject
        if (earlier := subject.earlier_call(batch)) and isinstance(death := self.send(earlier, time_factor), Death):
            return death
        request = run_request(subject.call(batch), subject.inputs(batch), batch.derivative, repeats)
        request["bands"], request["seconds"] = bands, self.deadline - time.perf_counter()
        return self.ask(request, [batch], time_factor)

    def ask(self, request: RunRequest, batches: list[Batch], time_factor: float) -> list[Group] | Death:
        """`batches` are what the request runs."""
        if self.worker.is_fresh:
            self._history, self._history_elements = [], 0
        elements = sum(batch.elements for batch in batches)
        self._history += batches
        self._history_elements += elements
        expected = sum(map(self._most_expected, batches))
        seconds = max(self.patience * (1 + elements * _SECONDS_PER_ELEMENT) * time_factor, expected)
        seconds += sum(_SECONDS_PER_HUGE_ELEMENT * 2**batch.huge * len(batch) for batch in batches if batch.huge)
        self.worker.most_asleep = max(_MOST_SECONDS_ASLEEP * max(1, self.patience), expected)
        self.worker.most_asleep *= 2 if time_factor > 1 else 1
        self.calls += 1
        first, start = self.calls == 1, time.perf_counter()
        reply = self.worker.run(request, max(seconds, FIRST_CALL_SECONDS) if first else seconds)
        self.lost_device = self.unit.device != "cpu" and self.worker.is_fresh and not isinstance(reply, Death)
        if not isinstance(reply, Death):
            spent = time.perf_counter() - start
            self.patience = max(self.patience, 2 * spent) if first else self.patience
            if self.unit.own and batches and not any(group["error"] for group in reply):
                self._costs.note(batches[0], spent)
        return reply

    def _most_expected(self, batch: Batch) -> float:
        """A user's kernel may be far slower than any framework's, as it is in an interpreter."""
        expected = self._costs.expected(operand_shapes(batch)) if self.unit.own else inf
        return 0 if expected == inf else min(_MARGIN * len(batch) * expected, _LONGEST_EXPECTED)

    def run(self, batch: Batch, ruling: Ruling, time_factor: float = 1) -> Verdict:
        """If the worker dies, every row fails: which of them killed it is not known."""
        earlier = self.earlier_batches() if self._listeners else []
        reply = self.send(batch, time_factor, _RACE_REPEATS if self._may_race(batch) else 1)
        return self.verdict_on(batch, ruling, reply, earlier, time_factor)

    def run_case(self, case: Case, ruling: Ruling, runs: int = 1, time_factor: float = 1) -> Verdict:
        """The same case `runs` times over, in one process."""
        batch = case.batch
        if runs > 1 and not self._may_race(batch):  # the worker repeats such a case by itself
            batch = batch.with_operands({name: np.repeat(one, runs, axis=0) for name, one in batch.operands.items()})
        return self.run(batch, ruling, time_factor)

    def verdict_on(
        self, batch: Batch, ruling: Ruling, reply: list[Group] | Death, earlier: list[Batch], time_factor: float = 1
    ) -> Verdict:
        verdict = self._judged(batch, ruling, reply, time_factor)
        for listener in self._listeners if verdict.failures else ():
            listener(batch, ruling, verdict, earlier)
        return verdict

    def _judged(self, batch: Batch, ruling: Ruling, reply: list[Group] | Death, time_factor: float) -> Verdict:
        if not isinstance(reply, Death):
            verdict = self.judge.verdict_on(batch, reply, ruling)
            if self.lost_device:
                verdict.failures = {row: replace(one, loses_device=True) for row, one in verdict.failures.items()}
            return verdict
        rows = list(range(len(batch)))
        verdict = Verdict()
        if batch.huge and reply.killed:
            verdict.lose(rows, "the system killed the worker, as it does when memory runs out")
            return verdict
        phase: Phase = "forward"
        if batch.derivative:
            forward = batch.forward_only()
            verdict = self._judged(forward, ruling, self.send(forward, time_factor), time_factor)
            if any(failure.lethal for failure in verdict.failures.values()):
                return verdict
            phase = "forward_mode" if batch.derivative == "forward_mode" else "backward"
        if phase == "forward" and ruling.status == "unspecified":
            verdict.unchecked.update(rows)
        verdict.fail([row for row in rows if row not in verdict.unchecked], _died(reply, phase))
        return verdict

    def _may_race(self, batch: Batch) -> bool:
        """Whether it is one large case that sums or reduces many values into one place."""
        if len(batch) > 1 or all(batch.operands[name].size < SIZES[-1] for name in batch.program.having("indices")):
            return False
        (features,) = self.subject.measure(batch)
        reduces = not features.isdisjoint(REDUCTIONS - {"reduce=assign"})
        return "contention" in features and (reduces or batch.derivative is not None)


def _died(death: Death, phase: Phase) -> Failure:
    if death.hung:
        return Failure(phase, "hang", "hang" if phase == "forward" else "gradient", death.detail, lethal=True)
    return Failure(phase, "wrong", "crash" if phase == "forward" else "gradient", death.detail, lethal=True)
