import click

from xcheck.cli import options


@click.command("backends")
@click.option("--install", "wanted", multiple=True, metavar="BACKEND", help="Make its environment now.")
@click.option("--remove", "unwanted", multiple=True, metavar="BACKEND|all", help="Delete its cached environments.")
def command(wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> None:
    """List the backends, with versions and devices. Install or remove them."""
    from xcheck.backends.backend import resolve
    from xcheck.campaign.selection import install
    from xcheck.cli.inventory import remove_environments, show_inventory
    from xcheck.report.progress import LiveProgress

    console = options.console()
    remove_environments(console, unwanted)
    with LiveProgress(options.console(stderr=True)) as progress:
        install([resolve(label) for label in wanted], progress)
    if not wanted and not unwanted:
        show_inventory(console)
