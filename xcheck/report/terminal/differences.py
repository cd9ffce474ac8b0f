"""What `xcheck diff` prints."""

from rich.console import Console

from xcheck.diff.differences import Diff
from xcheck.report.porting import Change, gaps_of, matches_of, sections_of, summary_of, title_of
from xcheck.report.terminal.console import plain, show_wrapped
from xcheck.report.text import GAP

_COLOURS = {"silent": "red", "stops_raising": "yellow", "fatal": "magenta", "starts_raising": "cyan"}


def show_diff(console: Console, diff: Diff) -> None:
    sides = {"a": "  ", "b": "  "} if diff.within else {"a": "  A  ", "b": "  B  "}
    show_wrapped(console, "", title_of(diff), "bold")
    for section in sections_of(diff):
        _heading(console, section.title, _COLOURS[section.effect])
        for position, change in enumerate(section.changes):
            console.line(position > 0)
            _show_change(console, change, sides)
    for title, gaps in gaps_of(diff).items():
        _heading(console, title, "blue")
        for side, text in gaps:
            show_wrapped(console, sides[side], text, hang=len(sides[side]) + 2)
    _heading(console, "The APIs that were compared", "")
    for op, lines in matches_of(diff).items():
        show_wrapped(console, "", op, "bold")
        for line in lines:
            show_wrapped(console, "  ", line, hang=4)
    console.line()
    show_wrapped(console, "", summary_of(diff), "bold")


def _heading(console: Console, title: str, colour: str) -> None:
    console.line()
    show_wrapped(console, "", title, f"bold {colour}".strip())
    console.print(plain("─" * min(len(title), console.width), colour or "dim"))


def _show_change(console: Console, change: Change, sides: dict[str, str]) -> None:
    show_wrapped(console, "", f"{change.topic} · {', '.join(change.ops)}", hang=2, stressed=change.topic)
    show_wrapped(console, "  ", change.example)
    for outcome in change.outcomes:
        start, text = sides[outcome.side], outcome.text
        hang = len(start) + 2
        if not outcome.is_result and len(text) > (room := max(40, console.width - hang)):
            text = f"{text[: room - 3]}..."
        line = f"{outcome.api}: {outcome.behaviour}{GAP}{text}"
        show_wrapped(console, start, line, hang=hang, stressed=f" {outcome.behaviour}")
        if outcome.others:
            show_wrapped(console, f"{' ' * hang}also ", ", ".join(outcome.others), "dim")
