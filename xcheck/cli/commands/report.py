"""`xcheck report`."""

from pathlib import Path

import click

from xcheck.cli import options
from xcheck.errors import unknown
from xcheck.report.folder import folder_of, read_report
from xcheck.report.formats import FORMATS, render
from xcheck.report.terminal.console import show_finding, show_report
from xcheck.report.terminal.timings import show_timings
from xcheck.results.identity import findings_named


@click.command("report")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.argument("identity", required=False, metavar="[ID]")
@click.option(
    "--format",
    "format_name",
    default="terminal",
    metavar="F",
    help="terminal (default), markdown, html, junit, summary or json.",
)
def command(folder: Path, identity: str | None, format_name: str) -> None:
    """Print a stored report, or one of its findings, in any format.

    \b
    xcheck report DIR ID --format markdown     (a bug report to paste into a tracker)
    """

    if format_name not in ("terminal", *FORMATS):
        raise unknown("format", format_name, ("terminal", *FORMATS))
    report = read_report(folder)
    report.findings = findings_named(report, identity)
    if format_name == "terminal" and identity:
        for finding in report.findings:
            show_finding(options.console(), finding, folder_of(folder))
    elif format_name == "terminal":
        show_timings(options.console(), report)
        if report.results or not report.timings:
            show_report(options.console(), report, folder_of(folder), in_full=True)
    else:
        click.echo(render(report, format_name).encode(errors="backslashreplace"), nl=False)
