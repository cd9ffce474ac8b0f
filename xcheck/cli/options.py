"""Options and consoles that several commands share."""

from pathlib import Path

import click
from rich.console import Console

PATH = click.Path(path_type=Path)

backends = click.option(
    "-b",
    "--backend",
    "backends",
    multiple=True,
    metavar="BACKEND",
    help="NAME, NAME@VERSION or NAME=PYTHON. May be repeated. Default: all that are ready.",
)
device = click.option("--device", metavar="DEVICE|all", help="Any name that the framework knows.  [default: cpu]")
mode = click.option("--mode", type=click.Choice(["eager", "compiled", "vmap", "all"]), help="[default: eager]")
imports = click.option(
    "--import", "imports", multiple=True, metavar="MODULE", help="Import this in each worker first: a vendor's plugin."
)
out = click.option("--out", type=PATH, metavar="DIR", help="Folder for the report.  [default: a new one in reports/]")
overwrite = click.option("--overwrite", is_flag=True, help="Replace a report that is already in --out.")


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)
