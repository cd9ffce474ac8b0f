"""`xcheck backends`."""

from concurrent.futures import ThreadPoolExecutor

import click
from rich.console import Console
from rich.table import Table

from xcheck.backends import environments
from xcheck.backends.backend import resolve
from xcheck.backends.loading import dialect_names, load_dialect
from xcheck.backends.process import close_hosts, devices_of, host_for
from xcheck.cli import options
from xcheck.errors import XcheckError, unknown
from xcheck.execute.selection import install
from xcheck.report.terminal.console import plain, show
from xcheck.report.terminal.progress import LiveProgress


@click.command("backends")
@click.option("--install", "wanted", multiple=True, metavar="BACKEND", help="Make its environment now.")
@click.option("--remove", "unwanted", multiple=True, metavar="BACKEND|all", help="Delete its cached environments.")
def command(wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> None:
    """List the backends, with versions and devices. Install or remove them."""

    console = options.console()
    remove_environments(console, unwanted)
    with LiveProgress(options.console(stderr=True)) as progress:
        install([resolve(label) for label in wanted], progress)
    if not wanted and not unwanted:
        show_inventory(console)


def show_inventory(console: Console) -> None:
    names = dialect_names()
    releases = [label for label, folder in environments.cached() if environments.is_ready(folder)]
    with ThreadPoolExecutor() as pool:
        rows = list(pool.map(_row, [*names, *(label for label in dict.fromkeys(releases) if not _is_default(label))]))
    table = Table(box=None, pad_edge=False)
    for heading in ("backend", "version", "devices", "state"):
        table.add_column(heading, overflow="fold")
    for row in sorted(rows):
        table.add_row(*map(plain, row), style="" if row[2] else "dim")
    show(console, table)
    console.print(plain(f"Environments are kept in {environments.cache_folder()}", "dim"), soft_wrap=True)


def _is_default(label: str) -> bool:
    try:
        environment = resolve(label.partition("@")[0]).environment
    except XcheckError:
        return False
    return environment is not None and environment.label == label


def _row(label: str) -> tuple[str, str, str, str]:
    try:
        backend = resolve(label)
        if not backend.ready:
            return label, load_dialect(backend.name).file.version, "", f"installed on first use of -b {label}"
        where = "cached environment" if backend.environment else "this interpreter"
        return label, host_for(backend).info["version"], ", ".join(devices_of(backend)), f"ready ({where})"
    except XcheckError as error:
        return label, "", "", str(error)
    finally:
        close_hosts()


def remove_environments(console: Console, labels: tuple[str, ...]) -> None:
    """`NAME` stands for every release of it."""
    cached = environments.cached()
    names = [name for label, _ in cached for name in (label, label.partition("@")[0])]
    for label in labels:
        if label != "all" and label not in names:
            raise unknown("cached environment", label, names)
    for label, folder in cached:
        if not {"all", label, label.partition("@")[0]}.isdisjoint(labels):
            environments.remove(folder)
            console.print(plain(f"Removed {label}."))
