"""Drawing, running and judging batches several at a time.

That saves compiles, where there are packs. Elsewhere each step is faster while its code is still in the CPU's caches.
"""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xcheck.backends.process import Death
from xcheck.execute import packing
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.spec.case import Batch
from xcheck.spec.window import LONGEST_WINDOW, is_small
from xcheck.subject.protocol import Draw

_PASSES_PER_BATCH = 2  # what was drawn ahead cannot avoid a new bug, so a window grows only while none shows
_MOST_SECONDS = 0.1


class Ran(NamedTuple):
    verdict: Verdict
    history: list[Batch]  # what its process had run before
    seconds: float = 0


class Lookahead:
    """Which batches are drawn together never depends on the clock, so a seed gives the same cases everywhere."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._may_grow = runner.pace.shapes_are_cheap and runner.unit.device == "cpu"
        self._passes = 0

    def note(self, is_routine: bool) -> None:
        """Of each batch, once it has been followed up."""
        self._passes = self._passes + 1 if is_routine and self._may_grow else 0

    def windows(self, draws: Iterable[Draw], cases: float) -> Iterator[list[Draw]]:
        if self.runner.pace.pack > 1:
            yield from packing.windows(self.runner, draws, cases)
            return
        window: list[Draw] = []
        for draw in draws:
            window.append(draw)
            if len(window) >= min(LONGEST_WINDOW, self._passes // _PASSES_PER_BATCH) or not is_small(draw.batch):
                yield window
                window = []
        yield window

    def run(self, window: list[Draw]) -> list[Ran | None]:
        """None for a batch that has to be run alone."""
        if self.runner.pace.pack > 1:
            verdicts = packing.run_packed(self.runner, [(draw.batch, draw.ruling) for draw in window])
            return [None if verdict is None else Ran(verdict, []) for verdict in verdicts]
        return self._run_ahead(window) if len(window) > 1 else [None] * len(window)

    def _run_ahead(self, window: list[Draw]) -> list[Ran | None]:
        runner, deadline = self.runner, time.perf_counter() + _MOST_SECONDS
        runner.keep_history_short()
        sent = []
        for position, draw in enumerate(window):
            # Input on which the API promises nothing may leave a process unfit for the next batch.
            if draw.ruling.status not in ("unspecified", "invalid") and is_small(draw.batch):
                history, start = runner.earlier_batches(), time.perf_counter()
                reply = runner.send(draw.batch)
                sent.append((position, draw, reply, history, time.perf_counter() - start))
                if isinstance(reply, Death) or time.perf_counter() > deadline:
                    break
        ran: list[Ran | None] = [None] * len(window)
        for position, draw, reply, history, seconds in sent:
            ran[position] = Ran(runner.verdict_on(draw.batch, draw.ruling, reply, history), history, seconds)
        return ran
