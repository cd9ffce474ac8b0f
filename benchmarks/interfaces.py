"""The same work through the CLI, Python and pytest, on small and large cases; and the commands that read a report.

Usage: python benchmarks/interfaces.py

Each figure is the CPU-seconds of a whole process and its workers. Start-up is the same command with one case.
"""

import tempfile
from pathlib import Path

from trees import CHECKOUT, cpu_seconds_to_run

API = "numpy.take_along_axis"
CASES = {"small": 20_000, "large": 2_000}
REFERENCE = CHECKOUT / "reports" / "reference"
KERNELS = """
import sys
import numpy as np
import xcheck

def take(data, indices, axis):
    return np.take_along_axis(data, indices, axis)

def rows(table, ids):
    return table[ids]

def test_op(**budget):
    xcheck.check(take, "take_along_axis", like="numpy.take_along_axis", **budget)

def test_reference(**budget):
    operands = {"table": xcheck.Values("rows dim"), "ids": xcheck.Indices("tokens", into="rows")}
    xcheck.check(rows, reference=lambda table, ids: table.take(ids, 0), operands=operands, **budget)

if __name__ == "__main__":
    globals()[sys.argv[1]](size=sys.argv[2], cases=int(sys.argv[3]))
"""
PYTEST = "-m pytest -p no:cacheprovider --xcheck-size {size} --xcheck-cases {cases}"
SEARCHES = {
    "an API, CLI": f"-m xcheck run -b numpy --api {API} --size {{size}} --cases {{cases}} --out out --overwrite",
    "an API, pytest": f"{PYTEST} --xcheck numpy -k take_along_axis -m xcheck",
    "a kernel of an op, Python": "kernels.py test_op {size} {cases}",
    "a kernel of an op, pytest": f"{PYTEST} kernels.py::test_op",
    "a kernel with a reference, Python": "kernels.py test_reference {size} {cases}",
    "a kernel with a reference, pytest": f"{PYTEST} kernels.py::test_reference",
}
READERS = ["report {report}", "report {report} --format html", "compare {report} {report}", "diff numpy torch"]


def time_searches(folder):
    for name, command in SEARCHES.items():
        start_up = cpu_seconds_to_run(*command.format(size="small", cases=1).split(), cwd=folder)
        rates = []
        for size, cases in CASES.items():
            seconds = cpu_seconds_to_run(*command.format(size=size, cases=cases).split(), cwd=folder) - start_up
            rates.append(f"{cases / seconds:.0f} {size} cases/s")
        print(f"{name}: start-up {start_up:.1f} s, {', '.join(rates)}", flush=True)


def time_readers(folder):
    """The small report is the one that the search of an API has left."""
    for command in READERS:
        reports = {"small": "out", "large": REFERENCE} if "{report}" in command else {"all APIs": ""}
        times = []
        for size, path in reports.items():
            arguments = [one.format(report=path) for one in command.split()]
            times.append(f"{size} {cpu_seconds_to_run('-m', 'xcheck', *arguments, cwd=folder):.1f} s")
        print(f"{command.format(report='DIR')}: {', '.join(times)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.py").write_text(KERNELS)
        time_searches(folder)
        time_readers(folder)
