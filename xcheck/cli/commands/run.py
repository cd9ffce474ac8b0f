import os
import sys
from pathlib import Path
from typing import Any

import click

from xcheck.cli import options
from xcheck.errors import UsageError


def _shard(ctx: click.Context, parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    number, _, shards = text.partition("/")
    if not (number.isdecimal() and shards.isdecimal() and 1 <= int(number) <= int(shards)):
        raise click.BadParameter(f"{text!r} is not K/N with K from 1 to N")
    return int(number), int(shards)


@click.command("run")
@options.backends
@click.option("--op", "ops", multiple=True, metavar="OP", help="Only this op. May be repeated.")
@click.option("--api", "apis", multiple=True, metavar="NAME", help="Only this native API. May be repeated.")
@options.device
@options.mode
@click.option(
    "--size", type=click.Choice(["small", "large", "all"]), help="Small is under 128 elements.  [default: all]"
)
@click.option("--time", type=click.FloatRange(0, 1e9, min_open=True), metavar="SECONDS", help="For the whole search.")
@click.option("--cases", type=click.IntRange(1), metavar="N", help="For each API.  [default: set by its dialect]")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="APIs at a time.  [default: the cores, up to 8]"
)
@options.out
@options.overwrite
@click.option("--resume", is_flag=True, help="Go on with the unfinished run in --out, or the latest one.")
@click.option("--baseline", metavar="FILE", help="Your accepted findings.")
@click.option("--update-baseline", is_flag=True, help="Add the new findings to it, and drop its stale entries.")
@click.option("--strict", is_flag=True, default=None, help="Known findings set the exit status too.")
@options.imports
@click.option("--shard", callback=_shard, metavar="K/N", help="Run one share of the APIs. See `xcheck merge`.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(
    out: Path | None,
    overwrite: bool,
    resume: bool,
    update_baseline: bool,
    jobs: int | None,
    scheduler: str | None,
    **asked: Any,
) -> None:
    """Search backends for faults."""
    from xcheck.cli.campaign import CampaignCommand

    if resume and overwrite:
        raise UsageError("give --resume or --overwrite, not both")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    campaign = CampaignCommand(asked, out, resume, update_baseline)
    sys.exit(campaign.run(jobs or min(cores, 8), scheduler, overwrite))
