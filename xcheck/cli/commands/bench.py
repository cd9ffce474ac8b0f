import sys
from pathlib import Path
from typing import Any

import click

from xcheck.cli import options


@click.command("bench")
@click.argument("cases", nargs=-1, type=options.PATH, metavar="[CASE.json|DIR]...")
@options.backends
@click.option("-w", "--workload", "workloads", multiple=True, metavar="NAME", help="May be repeated.  [default: all]")
@click.option("--size", "sizes", multiple=True, metavar="SIZE", help="small, medium or large.  [default: all]")
@click.option("--api", "apis", multiple=True, metavar="NAME", help="Choose among these native APIs only.")
@options.device
@options.mode
@click.option("--threads", type=click.IntRange(1, 1024), default=1, metavar="N", help="On the CPU.  [default: 1]")
@click.option("--rounds", type=click.IntRange(1, 1000), default=7, metavar="N", help="Samples of each.  [default: 7]")
@options.imports
@options.out
@options.overwrite
def command(cases: tuple[Path, ...], out: Path | None, overwrite: bool, **asked: Any) -> None:
    """Time workloads from real models, or your own cases, on each backend.

    Exits 1 if an API gave a wrong result that no known fault explains.
    """
    from xcheck.cli.timing import run_bench

    sys.exit(run_bench(cases, asked, out, overwrite))
