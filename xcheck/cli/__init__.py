"""The `xcheck` command."""

import importlib
import io
import os
import pkgutil
import signal
import sys
from typing import Any

import click

from xcheck.cli import commands
from xcheck.errors import XcheckError, printable, unknown

COULD_NOT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        modules = {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}
        if cmd_name not in modules:
            raise unknown("command", cmd_name, modules)
        command: click.Command = importlib.import_module(f"{commands.__name__}.{modules[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that lacks a character is no reason to fail
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except XcheckError as error:
            click.echo(printable(f"Error: {error}", keep="\n"), err=True)
            sys.exit(COULD_NOT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xcheck-ops")
def main() -> None:
    """Find faults in the indexing operators of array frameworks.

    \b
    Exit status: 0 no new finding, 1 new findings, 2 could not do what was asked,
    130 interrupted.
    """
    # The controller's arrays are tiny, and an idle BLAS pool costs start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
