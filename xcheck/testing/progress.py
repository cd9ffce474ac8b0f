"""Telling the user that a long check is still at work."""

import time
from collections.abc import Callable

from xcheck.errors import printable
from xcheck.report.text import plural
from xcheck.results.events import Counted, Event, Listener

_FIRST_SECONDS, _LATER_SECONDS = 3, 10


class Progress:
    """Passes each event on, and now and then shows a line."""

    def __init__(self, listener: Listener, show: Callable[[str], None], budget: float | None) -> None:
        self.listener, self.show, self.budget = listener, show, budget
        self.start = time.perf_counter()
        self.due: float = _FIRST_SECONDS

    def __call__(self, event: Event) -> None:
        self.listener(event)
        seconds = time.perf_counter() - self.start
        if isinstance(event, Counted) and not event.result.complete and seconds > self.due:
            self.due, result = seconds + _LATER_SECONDS, event.result
            spent = f"{seconds:.0f} of {self.budget:g} s" if self.budget else f"{seconds:.0f} s"
            self.show(
                printable(f"xcheck: {result.api}: {plural(result.cases, 'case')}, {result.failures} failed, {spent}")
            )
