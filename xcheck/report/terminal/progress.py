"""Live progress: a bar on a terminal, and single lines anywhere else."""

from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from xcheck.errors import printable
from xcheck.report.finding_text import finding_title
from xcheck.report.terminal.console import plain
from xcheck.report.text import plural, setting_text
from xcheck.results.events import Counted, Event, Found, Installing, Named, Paused, Planned, Sighted
from xcheck.results.identity import same_cause
from xcheck.results.schema import Finding

_SECONDS_TO_FIRST_LINE = 30.0


class LiveProgress:
    """A listener."""

    def __init__(self, console: Console) -> None:
        self.console = console
        text = TextColumn("{task.description}", markup=False, table_column=Column(ratio=1, no_wrap=True))
        columns = SpinnerColumn(), BarColumn(16), MofNCompleteColumn(), TimeElapsedColumn(), text
        self.bar = Progress(
            *columns,
            console=console,
            transient=True,
            expand=True,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self.task = self.bar.add_task("starting", total=None)
        self.devices: dict[str, str] = {}
        self.cases: dict[str, int] = {}
        self.done: dict[str, float] = {}  # the share of each unit
        self.findings: list[Finding] = []
        self.next_line = _SECONDS_TO_FIRST_LINE

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self.console.is_terminal:  # anywhere else, stopping prints an empty line
            self.bar.stop()

    def __call__(self, event: Event) -> None:
        match event:
            case Installing(label, line):
                if not line:
                    self.console.print(plain(f"Installing {label}; this is needed only once.", "dim"))
                self.bar.update(self.task, description=printable(f"{label}: {line}"))
            case Named(place, name) if place not in self.devices:
                self.devices[place] = name
                self.console.print(plain(f"{place}: {name}"), soft_wrap=True)
            case Planned(units):
                self.bar.update(self.task, total=units, description="starting")
            case Counted(unit, result):
                self.cases[unit] = result.cases
                description = printable(f"{sum(self.cases.values()):,} cases · {result.api}")
                if result.complete:
                    self.done[unit] = 1
                self.bar.update(self.task, completed=sum(self.done.values()), description=description)
                self._log_progress()
            case Paused(unit):
                self.done[unit] = 0.5  # the first round has fewer cases, but most of the shrinking
            case Sighted(place, program, output):
                self._print(f"seen  {setting_text(place)} · {place.api} · wrong {output} · {'; '.join(program)}", "dim")
            case Found(_, finding, _) if not any(same_cause(one, finding) for one in self.findings):
                self.findings.append(finding)
                if not finding.known:
                    self._print(f"new   {finding_title(finding)} · {finding.when}", "red")

    def _log_progress(self) -> None:
        """A log has no bar. Its lines come ever more seldom, so that a long run does not fill it."""
        task = self.bar.tasks[0]
        if not self.console.is_terminal and (seconds := task.elapsed or 0) >= self.next_line:
            self.next_line = 2 * seconds
            counts = f"{sum(self.cases.values()):,} cases, {plural(len(self.findings), 'bug')}"
            self._print(f"{seconds:.0f} s: {task.completed:.0f} of {task.total} APIs, {counts}", "dim")

    def _print(self, line: str, style: str) -> None:
        text = plain(line, style)
        if self.console.is_terminal:
            text.truncate(self.console.width, overflow="ellipsis")
        self.console.print(text, soft_wrap=True)
