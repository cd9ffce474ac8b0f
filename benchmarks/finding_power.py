"""The CPU-seconds until a default run of the five frameworks has found most of their known bugs, now and at a commit.

Usage: python benchmarks/finding_power.py COMMIT SEED...

Start-up, probes and shrinking count. The bugs to be found are the known ones that any of these runs finds.
Two runs go side by side, each with -j 1. Their reports are kept in reports/finding-power.
Both commits run in this interpreter, and a78bbf6 needs it to have NumPy 2.4.
"""

import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil, inf

from trees import CHECKOUT, pinned_label, tree_of, watch_run

FRAMEWORKS = "numpy", "torch", "tensorflow", "paddle", "mxnet"
SHARES = 0.5, 0.9, 0.95


@dataclass
class Run:
    found_at: dict[str, float]  # CPU-seconds, by the id of a known bug
    seconds: float
    new: int

    def seconds_until(self, bugs):
        times = sorted(self.found_at.values())
        return times[bugs - 1] if bugs <= len(times) else inf


def run(tree, backends, name, seed):
    folder = CHECKOUT / "reports" / "finding-power" / f"{name}-{seed}"
    found_at = {}
    for seconds, report in watch_run(tree, folder, *backends, "--seed", seed, "-j", 1):
        found_at = {one["id"]: seconds for one in report["findings"] if one["known"]} | found_at
    assert report["complete"], folder
    return Run(found_at, seconds, sum(not one["known"] for one in report["findings"]))


def main(commit, seeds):
    backends = [f"-b{pinned_label(name)}" for name in FRAMEWORKS]
    with tree_of(commit) as earlier, ThreadPoolExecutor(2) as pool:
        trees = {commit: earlier, "now": CHECKOUT}
        pending = {
            (name, seed): pool.submit(run, trees[name], backends, name, seed) for seed in seeds for name in trees
        }
        runs = {key: one.result() for key, one in pending.items()}
    bugs = len({bug for one in runs.values() for bug in one.found_at})
    print(f"{bugs} known bugs")
    for (name, seed), one in runs.items():
        times = ", ".join(f"{share:.0%} in {one.seconds_until(ceil(share * bugs)):.0f} s" for share in SHARES)
        print(f"{name}, seed {seed}: {times}; {len(one.found_at)} known and {one.new} new in {one.seconds:.0f} s")
    most = ceil(SHARES[-1] * bugs)
    before, now = (statistics.median(runs[name, seed].seconds_until(most) for seed in seeds) for name in trees)
    print(f"median until {SHARES[-1]:.0%}: {before:.0f} s at {commit}, {now:.0f} s now, ratio {now / before:.2f}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
