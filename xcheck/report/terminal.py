"""Reports in a terminal. All text goes through `plain`, so that none of it can act as markup or as an escape code."""

import shlex
from pathlib import Path

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from xcheck.campaign.model import Finding, Report
from xcheck.campaign.wording import headline
from xcheck.errors import printable
from xcheck.report.text import (
    Cell,
    array_text,
    call_text,
    count_text,
    matrix,
    output_name,
    plural,
    rate_text,
    setting_text,
    verdict_text,
)
from xcheck.spec.casefile import StoredCase
from xcheck.spec.ops import op_names

_LONGEST_MESSAGE = 240
_OP_WIDTH, _CELL_WIDTH = 15, 13


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def finding_rows(finding: Finding) -> list[tuple[str, str]]:
    """The labelled lines that describe a finding."""
    rows = [("when", finding.when), *_case_rows(finding.case, "input")]
    if finding.victim is not None:
        rows += _case_rows(finding.victim, "and then")
    sides = (("expected", finding.expected), ("got", finding.actual))
    if values := "   ".join(f"{side} {array_text(operand)}" for side, operand in sides if operand is not None):
        rows.append((output_name(finding), values))
    message = " ".join(finding.message.split())
    rows += [
        ("", message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."),
        ("", rate_text(finding)),
        ("also in", ", ".join(finding.also)),
        ("right in", ", ".join(finding.agree)),
        ("known", f"{finding.reason} {finding.link}".strip()),
    ]
    return [(label, text) for label, text in rows if text]


def _case_rows(case: StoredCase, label: str) -> list[tuple[str, str]]:
    operands = "   ".join(f"{name} {array_text(operand)}" for name, operand in case.operands().items())
    return [(label, operands), ("", call_text(case))]


def finding_title(finding: Finding) -> str:
    return f"{setting_text(finding)} · {finding.api} · {headline(finding)}"


def show_finding(console: Console, finding: Finding, folder: Path | None) -> None:
    colour = "yellow" if finding.known else "red"
    title = Table.grid(expand=True, padding=(0, 0, 0, 2))
    title.add_column(ratio=1)
    title.add_column(justify="right", no_wrap=True)
    title.add_row(
        plain(finding_title(finding), "bold"), plain(f"{finding.id} ({'known' if finding.known else 'new'})", colour)
    )
    rows = Table.grid(padding=(0, 2))
    rows.add_column(style="dim", no_wrap=True, min_width=9)
    rows.add_column(overflow="fold")
    for label, text in finding_rows(finding):
        rows.add_row(plain(label), plain(text))
    console.print(Group(title, Padding.indent(rows, 2)))
    if folder is not None and finding.reproducer:
        console.print(plain(f"  python {shlex.quote(str(folder / finding.reproducer))}", "cyan"), soft_wrap=True)
    console.print()


def show_report(console: Console, report: Report, folder: Path | None) -> None:
    """What matters most comes last, nearest to the prompt."""
    for finding in sorted(report.findings, key=lambda one: not one.known):
        show_finding(console, finding, folder)
    for table in _matrix_tables(report, console.width):
        console.print(table)
    for stale in report.stale:
        trigger = ", ".join(stale.trigger) or "any input"
        passed = plural(stale.passed, "case")
        console.print(plain(f"No longer fails, in {passed}: {stale.api} with {trigger} ({stale.file})", "yellow"))
    new = any(not finding.known for finding in report.findings)
    console.print(plain(verdict_text(report), "bold red" if new else "bold green" if report.complete else "bold"))
    if folder is not None:
        console.print(plain(f"Report: {folder}"), soft_wrap=True)


def _matrix_tables(report: Report, width: int) -> list[RenderableType]:
    cells = matrix(report)
    present = dict.fromkeys(op for column in cells.values() for op in column)
    ops = [op for op in op_names() if op in present] + [op for op in present if op not in op_names()]
    settings, across = list(cells), max(1, (width - _OP_WIDTH) // _CELL_WIDTH)
    tables: list[RenderableType] = []
    for start in range(0, len(settings), across):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        table.add_column("", no_wrap=True)
        for setting in settings[start : start + across]:
            table.add_column(Text("\n").join(map(plain, setting.split(" ", 1))), justify="right", overflow="fold")
        for op in ops:
            table.add_row(plain(op), *(_cell_text(cells[one].get(op)) for one in settings[start : start + across]))
        tables += [table, ""]
    return tables


def _cell_text(cell: Cell | None) -> Text:
    if cell is None:
        return Text("-", "dim")
    counts = [
        Text(f"{number} {word}", style)
        for number, word, style in ((cell.new, "new", "bold red"), (cell.known, "known", "yellow"))
        if number
    ]
    return Text("\n").join([Text(f"{count_text(cell.cases)} {cell.seconds:.1f}s"), *(counts or [Text("ok", "green")])])
