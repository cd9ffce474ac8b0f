"""Running jobs side by side on this machine. Each slot is a process with fork servers of its own."""

import contextlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Protocol

from xcheck.backends.process import close_hosts
from xcheck.errors import XcheckError
from xcheck.execute.unit import Unit
from xcheck.results.events import Listener

_ATTEMPTS = 3  # of a job whose slot is killed


class Job(Protocol):
    @property
    def unit(self) -> Unit: ...

    def rounds(self, emit: Listener) -> Iterable[None]:
        """Does the work, and yields where other jobs may have their turn. It goes on in the same process."""


class Scheduler(Protocol):
    width: int  # how many jobs run at a time

    def run(self, jobs: Sequence[Job], emit: Listener) -> None: ...

    def close(self) -> None: ...


@dataclass
class _Slot:
    process: BaseProcess
    pipe: Connection
    started: set[str] = field(default_factory=set)  # the backends that it has imported
    job: Job | None = None
    paused: deque[Job] = field(default_factory=deque)


def run_in_turn(jobs: Sequence[Job], emit: Listener) -> None:
    """In this process."""
    begun = [rounds for job in jobs if _pauses(rounds := iter(job.rounds(emit)))]
    while begun:
        begun = list(filter(_pauses, begun))


def _pauses(rounds: Iterator[None]) -> bool:
    """Run the next round, and say whether there may be another."""
    return any(True for _ in rounds)


class ProcessPool:
    def __init__(self, width: int) -> None:
        self.width = width
        self.slots: list[_Slot] = []

    def run(self, jobs: Sequence[Job], emit: Listener) -> None:
        if not self.slots and min(self.width, len(jobs)) <= 1:
            run_in_turn(jobs, emit)
            return
        waiting = list(jobs)
        attempts: Counter[int] = Counter()
        while True:
            self._hand_out(waiting)
            busy = {slot.pipe: slot for slot in self.slots if slot.job}
            if not busy:
                return
            for pipe in wait(list(busy)):
                slot = busy[pipe]  # type: ignore[index]
                assert slot.job is not None
                try:
                    message = slot.pipe.recv()
                except (EOFError, OSError):
                    self.slots.remove(slot)
                    attempts[id(slot.job)] += 1
                    if attempts[id(slot.job)] == _ATTEMPTS:
                        raise XcheckError(f"the process that ran {slot.job.unit.key} keeps dying") from None
                    waiting[:0] = [slot.job, *slot.paused]
                    continue
                if isinstance(message, BaseException):
                    raise message
                if isinstance(message, bool):  # the end of a round, and whether the job has another
                    slot.paused.extend([slot.job] * message)
                    slot.job = None
                else:
                    emit(message)

    def _hand_out(self, waiting: list[Job]) -> None:
        while len(self.slots) < min(self.width, len(waiting) + sum(slot.job is not None for slot in self.slots)):
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            # A slot inherits this, so Ctrl-C cannot catch it while it starts.
            previous = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                process.start()
                self.slots.append(_Slot(process, ours))
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, previous)
            theirs.close()
        for slot in self.slots:
            if slot.job is not None:
                continue
            if job := self._next_for(slot, waiting):
                waiting[:] = [other for other in waiting if other is not job]
                slot.started.add(job.unit.backend.label)
            if job or slot.paused:
                slot.job = job or slot.paused.popleft()
                with contextlib.suppress(OSError):  # a dead slot shows when it is read
                    slot.pipe.send(job)  # None means the one that has been paused longest

    def _next_for(self, slot: _Slot, waiting: list[Job]) -> Job | None:
        """Importing a framework takes seconds, so a slot keeps to its own, and joins another only for several jobs."""
        left = Counter(job.unit.backend.label for job in waiting)
        serving = Counter(label for other in self.slots for label in other.started)
        label = next((label for label in left if label in slot.started), None)
        label = label or next((label for label in left if not serving[label]), None)
        label = label or max(
            (one for one in left if left[one] >= serving[one]), key=lambda one: left[one] / serving[one], default=None
        )
        return next((job for job in waiting if job.unit.backend.label == label), None)

    def close(self) -> None:
        """A fork server that loses its slot ends its workers and then itself."""
        for slot in self.slots:
            if slot.job is not None:
                slot.process.kill()
            slot.pipe.close()
        for slot in self.slots:
            slot.process.join()
        self.slots = []


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    paused: deque[tuple[Job, Iterator[None] | None]] = deque()
    with contextlib.suppress(EOFError, OSError):
        while True:
            job, rounds = (new, None) if (new := pipe.recv()) else paused.popleft()
            try:
                rounds = rounds or iter(job.rounds(pipe.send))
                if has_more := _pauses(rounds):
                    paused.append((job, rounds))
                pipe.send(has_more)
            except XcheckError as error:
                pipe.send(error)
            except Exception as error:
                pipe.send(RuntimeError(f"{error!r} while running {job.unit.key}\n{traceback.format_exc()}"))
    close_hosts()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
