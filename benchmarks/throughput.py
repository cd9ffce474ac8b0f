"""Checked cases per CPU-second: against a stock Hypothesis test, or against an earlier commit.

Usage: python benchmarks/throughput.py [--subscripts | --against COMMIT]

CPU time is that of the real command and all its processes, less that of the same command with one case. A case counts
if it is distinct and not empty; a second, untimed run of the same seed tells which are.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from trees import CHECKOUT, cpu_seconds_to_run, pinned_label, start_python, tree_of

from xcheck.backends.backend import resolve
from xcheck.backends.environments import Environment
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.search.loop import Budget, Search, SearchJob
from xcheck.spec.casefile import in_plain_numpy

HERE = Path(__file__).parent
ROUNDS = 3
SCATTER_ADD = "torch.scatter_add", 100_000
# Each commit measures itself, with its own copy of this file.
RATES = """
import statistics, sys
from throughput import census, cpu_seconds
torch, api, cases, seed = *sys.argv[1:3], *map(int, sys.argv[3:])
seconds = cpu_seconds(torch, api, cases, seed) - cpu_seconds(torch, api, 1, seed)
distinct, shapes = census(torch, api, cases, seed)[1:3]
print(len(distinct) / seconds, len(shapes) / seconds, statistics.mean(distinct.values()))
"""


class Rates(NamedTuple):
    cases: float
    shapes: float
    with_gradients: float

    def __str__(self):
        return f"{self.cases:.0f} cases/s, {self.shapes:.0f} new shapes/s, {self.with_gradients:.0%} with gradients"


def cpu_seconds(backend, api, cases, seed):
    with tempfile.TemporaryDirectory() as folder:
        options = "-b", backend, "--api", api, "--size", "small", "--cases", cases, "--seed", seed, "--out", folder
        return cpu_seconds_to_run("-m", "xcheck", "run", *options)


def census(backend, api, cases, seed):
    """The unit; its distinct, non-empty cases, with whether each had a gradient checked; and its shapes."""
    resolved = resolve(backend)
    unit = Unit(resolved, resolved.dialect.find(api)[0])
    distinct, shapes = {}, set()

    def note(draw, verdict):
        count(draw, verdict)
        batch = draw.batch
        shapes.add(repr((batch.shapes, batch.attrs, batch.dtype.name, batch.index_dtype.name)))
        for row in range(len(batch)):
            arrays = [in_plain_numpy(stack[row, ...]) for stack in batch.operands.values()]
            packed = tuple((array.dtype.name, array.shape, array.tobytes()) for array in arrays)
            if row not in verdict.unchecked and all(array.size for array in arrays):
                distinct[hash((repr(batch.attrs), packed))] = bool(batch.derivative) and row not in verdict.refusals

    with Runner(unit) as runner:
        search = Search(SearchJob(unit, seed, Budget(cases), "small"), runner, lambda event: None)
        count, search.tally.add = search.tally.add, note
        search.run()
    return unit, distinct, shapes


def rates(tree, api, cases, seed):
    with start_python(tree, "-c", RATES, pinned_label("torch"), api, cases, seed, stdout=subprocess.PIPE) as measuring:
        return Rates(*map(float, measuring.stdout.read().split()))


def against_stock(test, api, cases):
    release = resolve("torch").dialect.file.version
    stock = Environment(f"torch@{release}", (f"torch=={release}", "numpy", "hypothesis"), "")
    stock.ensure(lambda line: None)
    ratios = []
    for seed in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            printed = subprocess.check_output(
                [stock.python, HERE.resolve() / "stock_test.py", test, str(2000 + seed)], cwd=folder
            )
        stock_seconds, stock_cases = map(float, printed.split())
        own = rates(CHECKOUT, api, cases, seed)
        ratios.append(own.cases / (stock_cases / stock_seconds))
        print(f"seed {seed}: stock {stock_cases / stock_seconds:.0f} cases/s; xcheck {own}; ratio {ratios[-1]:.1f}")
    print(f"median: {statistics.median(ratios):.1f} times the stock test")


def against_commit(commit):
    with tree_of(commit) as earlier:
        for seed in range(ROUNDS):
            before, now = (rates(tree, *SCATTER_ADD, seed) for tree in (earlier, CHECKOUT))
            ratios = f"{now.cases / before.cases:.2f} in cases, {now.shapes / before.shapes:.2f} in new shapes"
            print(f"seed {seed}: {commit} {before}; now {now}; ratio {ratios}")


if __name__ == "__main__":
    if "--against" in sys.argv:
        against_commit(sys.argv[-1])
    elif "--subscripts" in sys.argv:
        against_stock("subscripts", "torch.Tensor.__getitem__:key", 60_000)
    else:
        against_stock("scatters", *SCATTER_ADD)
