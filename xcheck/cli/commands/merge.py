"""`xcheck merge`."""

import sys
from pathlib import Path

import click

from xcheck.cli import options
from xcheck.cli.status import exit_status
from xcheck.config import load_config
from xcheck.errors import XcheckError
from xcheck.report.folder import ReportFolder, folder_of, read_report
from xcheck.report.terminal.console import show_report
from xcheck.results.merge import merge


@click.command("merge")
@click.argument("folders", nargs=-1, required=True, type=options.PATH, metavar="DIR...")
@options.out
@options.overwrite
@click.option("--strict", is_flag=True, help="Known findings set the exit status too.")
def command(folders: tuple[Path, ...], out: Path | None, overwrite: bool, strict: bool) -> None:
    """Join the reports of shards into one."""

    config = load_config(Path.cwd())
    report, missing = merge([read_report(folder) for folder in folders])
    strict = report.settings["strict"] = strict or config.strict or report.settings.get("strict") is True
    with ReportFolder.claim(out, config.root, reuse=overwrite) as target:
        target.begin(report)
        for folder in folders:
            target.copy_arrays(folder_of(folder))
        target.save(report)
    show_report(options.console(), report, target.path, in_full=bool(report.settings.get("strict")))
    status = exit_status(report, strict)
    if not status and not report.complete:
        raise XcheckError(
            f"shard {', '.join(missing[:10])} is missing" if missing else "one of the runs did not finish"
        )
    sys.exit(status)
