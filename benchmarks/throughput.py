"""Checked cases per CPU-second: against a stock Hypothesis test, and against the same calls in a plain loop.

Usage: python benchmarks/throughput.py [--subscripts | --bare]

CPU time is that of the real command and all its processes, less that of the same command with one case. A case counts
if it is distinct and not empty; a second, untimed run of the same seed tells which are.
"""

import pickle
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from xcheck.backends.backend import resolve
from xcheck.backends.environments import Environment
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.search.loop import Budget, Search, SearchJob
from xcheck.spec.casefile import in_plain_numpy

HERE = Path(__file__).parent
ROUNDS = 3
EAGER = {
    "numpy": ("numpy.take_along_axis", 100_000),
    "torch": ("torch.scatter_add", 100_000),
    "paddle": ("paddle.index_add", 40_000),
    "tensorflow": ("tf.tensor_scatter_nd_add", 15_000),
    "mxnet": ("mxnet.nd.pick", 15_000),
    "onnxruntime": ("onnxruntime.GatherElements", 60_000),
}


def cpu_seconds(backend, api, cases, seed):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        command = ["run", "-b", backend, "--api", api, "--size", "small", "--cases", cases, "--seed", seed]
        before = spent()
        subprocess.run(
            [sys.executable, "-m", "xcheck", *map(str, command), "--out", folder], capture_output=True, check=True
        )
        return spent() - before


def census(backend, api, cases, seed):
    """The unit; its distinct, non-empty cases, with whether each had a gradient checked; its shapes; its calls."""
    resolved = resolve(backend)
    unit = Unit(resolved, resolved.dialect.find(api)[0])
    distinct, shapes, calls = {}, set(), []

    def note(draw, verdict):
        count(draw, verdict)
        batch = draw.batch
        shapes.add(repr((batch.shapes, batch.attrs, batch.dtype.name, batch.index_dtype.name)))
        for row in range(len(batch)):
            arrays = [in_plain_numpy(stack[row, ...]) for stack in batch.operands.values()]
            packed = tuple((array.dtype.name, array.shape, array.tobytes()) for array in arrays)
            calls.append((batch.attrs, packed, batch.cotangent is not None))
            if row not in verdict.unchecked and all(array.size for array in arrays):
                distinct[hash((repr(batch.attrs), packed))] = bool(batch.derivative) and row not in verdict.refusals

    with Runner(unit) as runner:
        search = Search(SearchJob(unit, seed, Budget(cases), "small"), runner, lambda event: None)
        count, search.tally.add = search.tally.add, note
        search.run()
    return unit, distinct, shapes, calls


def against_stock(test, api, cases):
    stock = Environment("torch@2.13.0", ("torch==2.13.0", "numpy", "hypothesis"), "")
    stock.ensure(lambda line: None)
    ratios = []
    for seed in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            printed = subprocess.check_output(
                [stock.python, HERE.resolve() / "stock_test.py", test, str(2000 + seed)], cwd=folder
            )
        stock_seconds, stock_cases = map(float, printed.split())
        seconds = cpu_seconds("torch", api, cases, seed) - cpu_seconds("torch", api, 1, seed)
        _, distinct, shapes, _ = census("torch", api, cases, seed)
        ratios.append(len(distinct) / seconds / (stock_cases / stock_seconds))
        print(
            f"seed {seed}: stock {stock_cases / stock_seconds:.0f}/s, xcheck {len(distinct) / seconds:.0f}/s, "
            f"ratio {ratios[-1]:.1f}; {len(distinct) / cases:.0%} of its cases count, "
            f"{statistics.mean(distinct.values()):.0%} of those with gradients, "
            f"{len(shapes) / seconds:.0f} new shapes or settings a second"
        )
    print(f"median: {statistics.median(ratios):.1f} times the stock test")


def against_bare_calls():
    for backend, (api, cases) in EAGER.items():
        resolve(backend).install()
        seconds = cpu_seconds(backend, api, cases, 0) - cpu_seconds(backend, api, 1, 0)
        unit, _, _, calls = census(backend, api, cases, 0)
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(pickle.dumps(calls, protocol=4))
            command = [unit.backend.python, HERE / "bare_loop.py", unit.backend.adapter, unit.api.call, file.name]
            bare = float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1])
        rates = f"{len(calls) / seconds:.0f} calls/s, bare {len(calls) / bare:.0f}/s"
        print(f"{api}: {rates}, share {bare / seconds:.0%}")


if __name__ == "__main__":
    resolve("torch").install()
    if "--bare" in sys.argv:
        against_bare_calls()
    elif "--subscripts" in sys.argv:
        against_stock("subscripts", "torch.Tensor.__getitem__:key", 60_000)
    else:
        against_stock("scatters", *EAGER["torch"])
