"""`xcheck diff`."""

from pathlib import Path
from typing import Any

import click

from xcheck.cli import options
from xcheck.diff.differences import measure_diff
from xcheck.execute.selection import Selection
from xcheck.report.formats import json_text
from xcheck.report.html.page import porting_page
from xcheck.report.terminal.console import plain
from xcheck.report.terminal.differences import show_diff
from xcheck.report.terminal.progress import LiveProgress
from xcheck.spec.files import write_whole


def _one_for_each(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    if len(values) > 2:
        raise click.BadParameter("give it once for both sides, or twice: for A and then for B")
    if "all" in values:
        raise click.BadParameter("each side runs on one device, so 'all' cannot be used here")
    return (values * 2)[:2]


@click.command("diff")
@click.argument("a", metavar="A")
@click.argument("b", metavar="B")
@click.option("--op", "ops", multiple=True, metavar="OP", help="Only this op. May be repeated.")
@click.option("--api", "apis", multiple=True, metavar="NAME", help="Only the pairs with this API. May be repeated.")
@click.option(
    "--device",
    "devices",
    multiple=True,
    default=["cpu"],
    callback=_one_for_each,
    metavar="DEVICE",
    help="Once for both sides, or twice: A's and then B's.  [default: cpu]",
)
@click.option(
    "--mode",
    "modes",
    multiple=True,
    default=["eager"],
    callback=_one_for_each,
    type=click.Choice(["eager", "compiled"]),
    help="Once or twice, as --device.  [default: eager]",
)
@options.imports
@click.option("--json", "as_json", is_flag=True, help="Print the measurements as JSON.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Also write porting.html and diff.json there.")
def command(
    a: str,
    b: str,
    ops: tuple[str, ...],
    apis: tuple[str, ...],
    devices: tuple[str, str],
    modes: tuple[Any, Any],
    imports: tuple[str, ...],
    as_json: bool,
    out: Path | None,
) -> None:
    """Show what changes when code moves from backend A to backend B.

    \b
    xcheck diff torch jax
    xcheck diff paddle@2.6.2 paddle
    xcheck diff torch torch --mode eager --mode compiled
    xcheck diff torch torch     (its APIs against each other)
    """

    left, right = (
        Selection([label], ops, apis, device, mode, imports)
        for label, device, mode in zip((a, b), devices, modes, strict=True)
    )
    with LiveProgress(options.console(stderr=True)) as progress:
        diff = measure_diff((left, right), progress)
    if as_json:
        click.echo(json_text(diff), nl=False)
    else:
        show_diff(options.console(), diff)
    if out is not None:
        write_whole(out / "diff.json", json_text(diff))
        write_whole(out / "porting.html", porting_page(diff))
        options.console(stderr=as_json).print(plain(f"Page: {out / 'porting.html'}"), soft_wrap=True)
