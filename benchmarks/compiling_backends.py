"""Cases checked in a CPU second where a shape costs a compile: at a long run's pace, and with one case for each shape.

Usage: python benchmarks/compiling_backends.py [BACKEND[:MODE]]...

Generating, compiling, running and judging all count, as does importing the framework. Probes and triage do not run.
"""

import os
import sys
from dataclasses import replace
from itertools import islice

import msgspec

from xcheck.backends.backend import resolve
from xcheck.backends.process import close_hosts
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.search.steering import Steering
from xcheck.spec.rng import Rng

SIGNATURES = 4  # for each API


def cpu_seconds():
    """Of this process and its workers, whose time is known once they have ended."""
    close_hosts()
    return sum(os.times()[:4])


def rate(backend, mode, pace):
    file = msgspec.structs.replace(backend.dialect.file, pace={mode: pace})
    backend = replace(backend, dialect=replace(backend.dialect, file=file))
    batches = SIGNATURES * pace.shapes_per_signature * pace.batches_per_shape
    cases, start = 0, cpu_seconds()
    for api in backend.dialect.apis.values():
        if api.like is None and api.op != "program":
            with Runner(Unit(backend, api, "cpu", mode)) as runner:
                rng = Rng(api.name)
                for draw in islice(runner.subject.stream("all", rng, Steering(rng)), batches):
                    cases += len(draw.batch) - len(runner.run(draw.batch, draw.ruling).unchecked)
    return cases / (cpu_seconds() - start)


for label in sys.argv[1:] or ["jax", "jax:compiled", "tvm"]:
    name, _, mode = label.partition(":")
    backend, mode = resolve(name), mode or "eager"
    backend.install()
    pace = backend.dialect.file.pace[mode]
    steady = rate(backend, mode, msgspec.structs.replace(pace, min_cases_per_batch=pace.max_cases_per_batch))
    ones = dict.fromkeys(["min_cases_per_batch", "max_cases_per_batch", "batches_per_shape", "shapes_per_signature"], 1)
    single = rate(backend, mode, msgspec.structs.replace(pace, **ones))
    print(f"{name} {mode}: {steady:.0f} cases a second, {single:.1f} with one to a shape, ratio {steady / single:.0f}")
