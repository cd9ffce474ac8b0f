"""The share of a check's time that is xcheck's own, at the sizes of a model. The rest is the kernel and its reference.

Needs an interpreter with torch, Triton and xcheck:  TRITON_INTERPRET=1 python benchmarks/model_overhead.py
"""

import sys
import tempfile
import time
from pathlib import Path

from model_kernels import RIGHT, caches, experts, segments  # noqa: F401 - they register

import xcheck

sys.path.append(str(Path(__file__).parents[1] / "examples" / "kernels"))
import expert_combine

SECONDS = 8
SIZES = {
    "writes_in_reverse": {"tokens": [512], "heads": [8], "dim": [128], "size": [16], "blocks": [64]},
    "combines_in_float32": {"tokens": [256], "k": [8], "dim": [4096], "slots": [256]},
    "sums_a_bag_in_float32": {"items": [4096], "bags": [128], "dim": [128], "rows": [4096]},
    "uses_powers_of_two": {"items": [16384], "bags": [512], "heads": [8]},
}


def timed(function, log):
    def call(*operands):
        start = time.perf_counter()
        result = function(*operands)
        with log.open("a") as file:
            print(time.perf_counter() - start, file=file)
        return result

    return call


def measure(name, kernel, options, sizes):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "seconds"
        # A backward pass runs outside the function, where this timer cannot see it.
        options = options | {"reference": timed(options["reference"], log), "sizes": sizes, "gradients": False}
        xcheck.check(timed(kernel, log), **options, cases=3)  # imports the framework
        log.unlink()
        start = time.perf_counter()
        checked = xcheck.check(timed(kernel, log), **options, seconds=SECONDS)
        whole, theirs = time.perf_counter() - start, sum(map(float, log.read_text().split()))
    print(f"{name:<28} {checked.cases:5} cases in {whole:4.1f} s, of which xcheck's own: {1 - theirs / whole:.0%}")


if __name__ == "__main__":
    for name, sizes in SIZES.items():
        measure(name, RIGHT[name].function, RIGHT[name].options, sizes)
    in_triton = RIGHT["combines_in_float32"].options | {"without": ["view"]}
    measure(
        "expert_combine in Triton",
        expert_combine.combine,
        in_triton,
        {"tokens": [16], "k": [8], "dim": [4096], "slots": [128]},
    )
