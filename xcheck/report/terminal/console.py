"""Reports in a terminal. All text goes through `plain`, so that none of it can act as markup or as an escape code."""

import math
import shlex
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from xcheck.errors import printable
from xcheck.report.finding_text import finding_lines, finding_title, program_file
from xcheck.report.overview import Cell, conclusion_of, conclusion_text, device_differences, matrix, notes_of
from xcheck.report.text import count_text, plural, stale_text, wrapped
from xcheck.results.schema import Finding, Report

_STYLES = {"new": "bold red", "known": "yellow", "ok": "green", "unchecked": "dim"}
_MOST_KNOWN = 3
_OP_WIDTH, _CELL_WIDTH = 15, 13


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def show(console: Console, renderable: RenderableType) -> None:
    """Print without the blanks that rich pads its lines with."""
    for segments in console.render_lines(renderable, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def show_wrapped(
    console: Console, start: str, text: str, style: str = "", hang: int | None = None, stressed: str = ""
) -> None:
    lines = Text("\n".join(wrapped(start, text, console.width, hang)), style)
    if stressed and (at := lines.plain.find(stressed)) >= 0:
        lines.stylize("bold", at, at + len(stressed))
    console.print(lines, soft_wrap=True)


def show_finding(console: Console, finding: Finding, folder: Path | None) -> None:
    state = "known" if finding.known else "new"
    tag = plain(f"{finding.severity} {finding.id} ({state})", _STYLES[state])
    room = console.width - len(tag) - 2
    title, rest = plain(finding_title(finding), "bold"), ""
    if len(title) > room:
        place, _, rest = finding_title(finding).rpartition(" · ")
        title = plain(place, "bold")
    console.print(Text.assemble(title, " " * (max(0, room - len(title)) + 2), tag), soft_wrap=True)
    if rest:
        show_wrapped(console, "  ", rest, "bold")
    for label, text in finding_lines(finding, console.width - 2):
        console.print(Text.assemble("  ", (label, "dim"), text), soft_wrap=True)
    if folder is not None and finding.reproducer:
        console.print(plain(f"  python {shlex.quote(str(folder / finding.reproducer))}", "cyan"), soft_wrap=True)
    if folder is not None and (file := program_file(finding)):
        options = [
            *["--device", finding.device] * (finding.device != "cpu"),
            *["--mode", finding.mode] * (finding.mode != "eager"),
        ]
        command = shlex.join(["xcheck", "try", str(folder / file), "-b", finding.label or finding.backend, *options])
        console.print(plain(f"  {command}", "cyan"), soft_wrap=True)
    console.print()


def show_report(console: Console, report: Report, folder: Path, in_full: bool = False) -> None:
    """Unless `in_full`, only the worst few of the known findings."""
    for table in _matrix_tables(report, console.width):
        show(console, table)
        console.print()
    known = [finding for finding in report.findings if finding.known]
    left_out = 0 if in_full else len(known[_MOST_KNOWN:])
    for finding in report.findings[: len(report.findings) - left_out]:
        show_finding(console, finding, folder)
    if left_out:
        command = shlex.join(["xcheck", "report", str(folder)])
        console.print(plain(f"{plural(left_out, 'more known finding')}: {command}"), soft_wrap=True)
    if differences := device_differences(report):
        console.print(plain("Against the CPU", "bold"))
        for line in differences:
            show_wrapped(console, "  ", line, hang=4)
        console.print()
    for note in notes_of(report):
        show_wrapped(console, "", note, hang=2)
    for stale in report.stale:
        show_wrapped(console, "", stale_text(stale), "yellow", hang=2)
    style = {"new": "bold red", "ok": "bold green"}.get(conclusion_of(report).state, "bold")
    page = folder / "report.html"
    console.print(plain(f"Report: {page if page.is_file() else folder}"), soft_wrap=True)
    show_wrapped(console, "", conclusion_text(report), style)


def _matrix_tables(report: Report, width: int) -> list[Table]:
    """As few tables as fit the width, with the settings shared out evenly."""
    whole = matrix(report)
    count = math.ceil(len(whole.settings) / max(1, (width - _OP_WIDTH) // _CELL_WIDTH))
    tables = []
    for number in range(count):
        start, end = (math.ceil(edge * len(whole.settings) / count) for edge in (number, number + 1))
        settings = whole.settings[start:end]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        table.add_column(Text("cases, time", "dim not bold"), no_wrap=True)
        for setting in settings:
            table.add_column(Text("\n").join(map(plain, setting.split(" "))), justify="right", overflow="fold")
        for op in whole.ops:
            if any(cells := [whole.cells.get((op, setting)) for setting in settings]):
                table.add_row(plain(op), *map(_cell_text, cells))
        tables.append(table)
    return tables


def _cell_text(cell: Cell | None) -> Text:
    if cell is None:
        return Text("-", "dim")
    counts = [Text(words, _STYLES[state]) for state, words in cell.counts.items()]
    return Text("\n").join([*counts, Text(f"{count_text(cell.cases)} {cell.seconds:.1f}s", "dim")])
