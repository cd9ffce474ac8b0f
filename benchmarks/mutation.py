"""Does a known entry swallow a different bug? For each entry, plant one inside its trigger and search that API.

Usage: python benchmarks/mutation.py [--seed N] [BACKEND...]

A bug is planted by replacing the worker's reply for every case inside the trigger, so the search, the shrinking and
the replay of the entry's example all see it.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np

from xcheck.backends.backend import resolve
from xcheck.backends.process import Death
from xcheck.derived.any_case import out_shape_of
from xcheck.execute.probing import learn_index_behaviours
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.baseline import shipped_baselines
from xcheck.results.events import Found
from xcheck.search.loop import SearchJob
from xcheck.spec.casefile import in_plain_numpy
from xcheck.triage.examples import stored_case

FIVE = ("numpy", "torch", "tensorflow", "paddle", "mxnet")
BUGS = ("wrong value", "error")
NO_BUG = "that is allowed there"
# Those of single calls are in the files that are named after a backend.
ENTRIES = [(entry, one) for one in shipped_baselines() for entry in one.entries if one.path.stem == entry.backend]
real_send = Runner.send


class Decided(BaseException):
    pass


def sevens(shape, dtype):
    """An empty array has no value to get wrong, so it gets the wrong shape."""
    stack = np.full((1, *(shape if np.prod(shape) else (7,))), 7, dtype)
    return stack.dtype.name, stack.shape, in_plain_numpy(stack).tobytes()


def buggy_reply(runner, case, phase, bug):
    """The passes before `phase` are the framework's own."""
    group = {"rows": [0], "outputs": {}, "error": None, "mutated": ()}
    if phase != "forward":
        earlier = replace(case, derivative="backward") if phase.startswith("second") else case.forward_only()
        reply = real_send(runner, earlier.batch)
        if isinstance(reply, Death) or reply[0]["error"]:
            return reply
        group = reply[0]
    if bug == "error":
        return [group | {"error": (phase, "ZeroDivisionError", "planted")}]
    gradients = {name: case.shapes[name] for name in case.wrt}
    shapes = gradients if phase.endswith("backward") else {"out": out_shape_of(case) or ()}
    planted = {f"{phase}/{name}": sevens(shape, case.data.dtype) for name, shape in shapes.items()}
    return [group | {"outputs": group["outputs"] | planted}]


def outcome(position, bug, seed):
    entry, baseline = ENTRIES[position]
    example = entry.examples[0]
    backend = resolve(entry.backend)
    if backend.dialect.file.version not in entry.releases and entry.backend != "numpy":
        backend = resolve(f"{entry.backend}@{entry.releases[0]}")
    backend.install()
    unit = Unit(backend, backend.dialect.apis[example.api or entry.apis[0]], mode=entry.modes[0])
    phase = example.phase
    with Runner(unit) as runner:
        case = runner.subject.load(stored_case(example.case), baseline.path.parent)
        learn_index_behaviours(runner, case)
        ruling = runner.rule_on(case)
    is_invalid = out_shape_of(case) is None
    if ruling.status == "invalid" or (bug == "error" and (not ruling.has_answer or phase in ruling.may_refuse)):
        return NO_BUG

    def is_planted(features):
        is_alike = ("invalid" in features) == is_invalid
        return entry.condition.holds(features) and is_alike and phase in features | {"forward"}

    def send(runner, batch, *arguments, **options):
        inside = list(map(is_planted, runner.subject.measure(batch)))
        if not any(inside):
            return real_send(runner, batch, *arguments, **options)
        groups = []
        for row, planted in enumerate(inside):
            case = batch.case(row)
            reply = buggy_reply(runner, case, phase, bug) if planted else real_send(runner, case.batch)
            if isinstance(reply, Death):
                return reply
            groups += [group | {"rows": [row]} for group in reply]
        return groups

    verdicts = ["never reached"]

    def listen(event):
        finding = event.finding if isinstance(event, Found) else None
        if finding and finding.phase == phase and is_planted(frozenset(finding.features)):
            verdicts.append("taken for known" if finding.known else "new")
            if not finding.known:
                raise Decided

    # A default search compiles too few shapes to be sure of entering a trigger.
    job = SearchJob(unit, seed, baselines=(baseline,), first=(case,) if unit.mode == "compiled" else ())
    try:
        with patch.object(Runner, "send", send):
            job.run(listen)
    except Decided:
        pass
    return verdicts[-1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("backends", nargs="*", default=FIVE)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    positions = [position for position, (entry, _) in enumerate(ENTRIES) if entry.backend in asked.backends]
    with ProcessPoolExecutor() as pool:
        runs = {key: pool.submit(outcome, *key, asked.seed) for key in product(positions, BUGS)}
    for bug in BUGS:
        outcomes = {position: said for position in positions if (said := runs[position, bug].result()) != NO_BUG}
        missed = {position: said for position, said in outcomes.items() if said != "new"}
        print(f"{bug}: new inside {len(outcomes) - len(missed)} of the {len(outcomes)} triggers where it is a bug")
        for position, said in missed.items():
            entry, _ = ENTRIES[position]
            print(f"  {said}: {entry.apis[0]} {entry.trigger}")


if __name__ == "__main__":
    main()
