"""Compiles in a CPU second: in packs, and one at a time. Both ways run the same cases in a warm process.

Usage: python benchmarks/packing.py [API] [--compiles N] [--seed N]

Running and judging count, and so do the compiler's child processes. Start-up and a first compile are taken out. Each
way gets an empty cache of its own.
"""

import argparse
import os
import tempfile
from dataclasses import replace

from xcheck.backends.backend import resolve
from xcheck.backends.catalogue import usable_dialects
from xcheck.backends.process import close_hosts
from xcheck.execute.packing import run_packed, windows
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.search.steering import Steering
from xcheck.spec.rng import Rng


def cpu_seconds():
    """Of this process and its workers, whose time is known once they have ended."""
    close_hosts()
    return sum(os.times()[:4])


def drawn(unit, compiles, seed):
    """A draw to warm up with, and whole packs of draws."""
    with Runner(unit) as runner:
        rng = Rng(seed)
        stream = runner.subject.stream("all", rng, Steering(rng))
        first, packs = stream.plain(frozenset()), windows(runner, stream, float("inf"))
        next(packs)  # a search starts with a small one
        return first, [next(packs) for _ in range(compiles // unit.pace.pack)]


def failing(unit, first, packs, packed):
    """The CPU seconds, and the cases that fail."""
    failed = set()
    with tempfile.TemporaryDirectory() as cache:
        backend = replace(unit.backend, variables=(("TORCHINDUCTOR_CACHE_DIR", cache),))
        start = cpu_seconds()
        with Runner(replace(unit, backend=backend)) as runner:
            runner.run(first.batch, first.ruling)
            for number, pack in enumerate(packs):
                work = [(draw.batch, draw.ruling) for draw in pack]
                verdicts = run_packed(runner, work) if packed else [None] * len(work)
                for position, (one, verdict) in enumerate(zip(work, verdicts, strict=True)):
                    failed |= {(number, position, row) for row in (verdict or runner.run(*one)).failures}
        return cpu_seconds() - start, failed


parser = argparse.ArgumentParser()
parser.add_argument("api", nargs="?", default="torch.program")
parser.add_argument("--compiles", type=int, default=80)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
backend = resolve(next(one.name for one in usable_dialects() if options.api in one.apis))
backend.install()
unit = Unit(backend, backend.dialect.apis[options.api], "cpu", "compiled")
first, packs = drawn(unit, options.compiles, options.seed)
compiles = len(packs) * unit.pace.pack
start_up, _ = failing(unit, first, [], packed=False)
(alone, fail_alone), (together, fail_together) = (failing(unit, first, packs, packed) for packed in (False, True))
rates = [compiles / (seconds - start_up) for seconds in (alone, together)]
print(f"{options.api}: {compiles} compiles in packs of {unit.pace.pack}")
print(f"in a CPU second: {rates[0]:.2f} alone, {rates[1]:.2f} packed, ratio {rates[1] / rates[0]:.1f}")
alone_only, together_only = (
    {case[:2] for case in one} for one in (fail_alone - fail_together, fail_together - fail_alone)
)
print(f"batches that fail: {len({case[:2] for case in fail_alone})} alone. ", end="")
print(f"With a case that fails only alone: {len(alone_only)}; only in a pack: {len(together_only)}")
