"""How time and memory follow the size of a case, and the length of a run.

Usage: python benchmarks/scaling.py [time] [memory] [derived] [controller] [start]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
from trees import CHECKOUT, watch_run

import xcheck
from xcheck.backends.backend import resolve
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.spec.case import OPERANDS
from xcheck.spec.formula_case import FormulaCase
from xcheck.subject.formula.subject import space_of

XCHECK = [sys.executable, "-m", "xcheck"]
# The controller's own peak: a rusage would start from that of this process.
PEAK = """
import atexit, re
from xcheck.cli import main
atexit.register(lambda: print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024))
main()
"""
RNG = np.random.default_rng(0)


def floats(*shape):
    return np.asarray(RNG.standard_normal(shape, np.float32))


def large_cases(size):
    """For each, the op, its attributes and its operands."""
    rows, add = size // 1000, {"reduce": "add"}
    along = floats(rows, 1000), RNG.integers(0, 1000, (rows, 1000)), floats(rows, 1000)
    yield "scatter_add", "put_along_axis", add | {"axis": 1}, along
    yield "flat scatter_add", "put_along_axis", add, (floats(size), RNG.integers(-size, size, size), floats(size))
    yield "embedding", "take", {}, (floats(rows, 250), RNG.integers(0, rows, 4 * rows))
    yield "few indices", "scatter", add, (floats(10 * rows, 100), RNG.integers(0, 10 * rows, 8), floats(8, 100))


def large_derived_cases(size):
    """These have no formula, so `evaluate` does not take them. Each ends with the size of its result."""
    rows = size // 1000
    table, indices, mask = floats(rows, 250), RNG.integers(0, rows, 4 * rows), RNG.random((rows, 1000)) < 0.5
    yield "embedding op", "embedding", {}, {"data": table, "indices": indices}, size
    yield "x[i]", "subscript", {"key": "i"}, {"data": table, "i": indices}, size
    written = {"data": floats(rows, 1000), "i": np.arange(8), "updates": floats(8, 1000)}
    yield "x[i] = v", "subscript", {"key": "i"}, written, size
    yield "masked_fill", "masked_fill", {}, {"data": floats(rows, 1000), "mask": mask, "updates": floats()}, size
    segments = {"data": floats(rows, 1000), "lengths": np.full(rows // 10, 10)}
    yield "segment sum", "segment_reduce", {"reduce": "add"}, segments, size // 10


def peak_bytes(*arguments):
    printed = subprocess.run([sys.executable, "-c", PEAK, *map(str, arguments)], capture_output=True)
    assert printed.returncode in (0, 1), printed.stderr  # an API may have no gradient
    return int(printed.stdout.split()[-1])


def peak_of_try(op, attrs, operands):
    with tempfile.TemporaryDirectory() as folder:
        case = {"op": op, "attrs": attrs, "operands": {}}
        for name, array in operands.items():
            np.save(Path(folder, name), array)
            (case if name in OPERANDS else case["operands"])[name] = {"file": f"{name}.npy"}
        Path(folder, "case.json").write_text(json.dumps(case))
        return peak_bytes("try", Path(folder, "case.json"), "-b", "torch")


@cache
def idle_peak():
    return peak_of_try("take", {}, {"data": floats(3), "indices": np.arange(2)})


def memory():
    """`try` also takes gradients. Its peak is given less that for a small case."""
    for name, op, attrs, operands in large_cases(10**7):
        tracemalloc.start()
        result = xcheck.evaluate(op, *operands, **attrs)
        given = sum(one.nbytes for one in operands)
        of_evaluate = tracemalloc.get_traced_memory()[1] + given
        tracemalloc.stop()
        of_try = peak_of_try(op, attrs, dict(zip(OPERANDS, operands, strict=False))) - idle_peak()
        size = given + result.nbytes
        print(
            f"{name}: evaluate peaks at {of_evaluate / size:.1f} times its operands and result, try {of_try / size:.1f}"
        )


def derived_memory():
    for name, op, attrs, operands, result_elements in large_derived_cases(10**7):
        size = sum(one.nbytes for one in operands.values()) + result_elements * operands["data"].itemsize
        print(f"{name}: try peaks at {(peak_of_try(op, attrs, operands) - idle_peak()) / size:.1f}", flush=True)


def nanoseconds_per_element(runner, elements):
    """Of measuring, sending, running and judging one scatter_add with both gradients."""
    space, shape, times = space_of(runner.subject), (elements // 1000, 1000), []
    for _ in range(4):
        data, updates, cotangent = RNG.integers(-99, 99, (3, *shape)).astype(np.float32)
        operands = data, RNG.integers(0, 1000, shape), updates, cotangent
        case = FormulaCase.of(space.op, space.variants[0] | {"axis": 1}, *operands, "backward", ("data", "updates"))
        start = time.perf_counter()
        assert runner.run(case.batch, runner.rule_on(case)) == Verdict()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) / elements * 1e9


def element_times():
    backend = resolve("torch")
    with Runner(Unit(backend, backend.dialect.apis["torch.scatter_add"])) as runner:
        times = {elements: nanoseconds_per_element(runner, elements) for elements in (10**5, 10**6, 10**7)}
    each = ", ".join(f"{ns:.0f} ns at {elements:,}" for elements, ns in times.items())
    print(f"for each element: {each}; the most is {max(times.values()) / min(times.values()):.2f} times the least")
    *_, (_, op, attrs, operands) = large_cases(10**7)
    scatter, copy = (
        min(timeit.repeat(one, number=1)) for one in (lambda: xcheck.evaluate(op, *operands, **attrs), operands[0].copy)
    )
    print(f"a scatter of 8 rows into 10^7 elements takes {scatter / copy:.2f} times a copy")


def controller():
    """With all sizes, a longer run also meets a larger case."""
    for size in ("small", "all"):
        with tempfile.TemporaryDirectory() as folder:
            run = "run", "-b", "numpy", "--api", "numpy.put_along_axis", "--size", size, "--out", folder, "--overwrite"
            short, long = (peak_bytes(*run, "--cases", cases) / 2**20 for cases in (100_000, 1_000_000))
        print(f"controller's peak, {size}: {short:.0f} MB at 10^5 cases, {long:.0f} MB at 10^6 ({long / short:.2f})")


def seconds_to_first_finding(seed):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        reports = watch_run(CHECKOUT, folder, "-b", "paddle", "--seed", seed)
        with closing(reports):
            return next(time.perf_counter() - start for _, report in reports if report["findings"])


def start_up():
    resolve("paddle").install()
    seconds = min(timeit.repeat(lambda: subprocess.check_output([*XCHECK, "--help"]), number=1))
    print(f"xcheck --help: {seconds:.2f} s")
    print("first finding on Paddle:", ", ".join(f"{seconds_to_first_finding(seed):.1f} s" for seed in range(3)))


PARTS = {
    "time": element_times,
    "memory": memory,
    "derived": derived_memory,
    "controller": controller,
    "start": start_up,
}

if __name__ == "__main__":
    resolve("torch").install()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
