from pathlib import Path
from typing import Any

import click

from xcheck.cli import options


@click.command("bisect")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.argument("identity", metavar="ID")
@click.option("--find", type=click.Choice(["fix", "origin", "both"]), default="both", help="[default: both]")
@click.option("--from", "oldest", metavar="VERSION", help="The oldest release to try.")
@click.option("--to", "newest", metavar="VERSION", help="The newest release to try.")
@click.option("--release", "named", multiple=True, metavar="VERSION", help="Try only these. May be repeated.")
@click.option("--pre", is_flag=True, help="Try pre-releases too.")
@click.option("--keep", is_flag=True, help="Keep the environments that are installed on the way.")
@options.imports
def command(folder: Path, identity: str, **asked: Any) -> None:
    """Find the release that brought a finding, and the one that fixed it."""
    from xcheck.cli.bisection import BisectCommand

    BisectCommand(folder, identity, **asked).run()
