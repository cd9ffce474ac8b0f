"""`xcheck replay`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from xcheck.backends.backend import resolve
from xcheck.cli import options
from xcheck.errors import UsageError
from xcheck.execute.selection import install
from xcheck.report.finding_text import finding_title
from xcheck.report.folder import folder_of, read_report
from xcheck.report.terminal.console import plain, show_finding
from xcheck.report.terminal.progress import LiveProgress
from xcheck.reproduce.replay import backend_of, replay
from xcheck.results.identity import findings_named


@click.command("replay")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.argument("identity", required=False, metavar="[ID]")
@click.option("-b", "--backend", "backends", multiple=True, metavar="BACKEND", help="Replay on this build instead.")
@options.imports
def command(folder: Path, identity: str | None, backends: tuple[str, ...], imports: tuple[str, ...]) -> None:
    """Run the cases of a report's findings again. Exits 1 if any still fails."""

    findings = findings_named(read_report(folder), identity)
    named = {backend.name: backend for backend in map(resolve, backends)}
    if backends:
        findings = [finding for finding in findings if finding.backend in named]
    if not findings:
        raise UsageError(f"{folder} has no finding to replay{' on ' + ', '.join(named) if named else ''}")
    console, failing = options.console(), 0
    for finding in findings:
        backend = replace(named.get(finding.backend) or backend_of(finding), imports=imports)
        with LiveProgress(options.console(stderr=True)) as progress:
            install([backend], progress)
            again = replay(finding, folder_of(folder), backend)
        if again is None:
            console.print(
                plain(f"{finding.id} passes on {backend.label}. It was: {finding_title(finding)}", "green"), end="\n\n"
            )
        else:
            failing += 1
            show_finding(console, again, folder_of(folder))
    console.print(plain(f"{failing} of {len(findings)} still failing.", "bold"))
    sys.exit(1 if failing else 0)
