"""Greedy shrinking. A step may lose features but never gain one, which keeps it on the same bug."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from xcheck.execute.runner import Runner
from xcheck.spec.case import Case
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, Features
from xcheck.subject.protocol import Simplifier

_MOST_ELEMENTS_TRIED = 2**25
_CANDIDATES_PER_PACK = 6


class _Candidate(NamedTuple):
    rank: tuple[Any, ...]
    case: Case
    features: Features


def essential(features: Features) -> Features:
    return features - INCIDENTAL - CATEGORICAL


def _counted(features: Features) -> Features:
    """Duplicates shrink to an axis of length 1, where there are more indices than places."""
    return essential(features) - {"index_longer"}


def shrink(
    case: Case,
    runner: Runner,
    fails: Callable[[Case, Features], bool],
    calls: int,
    keep_slow: bool = False,
    run_ahead: Callable[[list[Case]], None] | None = None,
) -> Case:
    """The simplest case that `fails` accepts within this many calls to it.

    `run_ahead` is shown the next few candidates, which it may compile together.
    """
    subject = runner.subject
    simplifiers = subject.simplifiers(keep_slow)
    tried = {_fingerprint(case)}
    work = 0

    def simpler(best: _Candidate, simplifier: Simplifier) -> Iterator[_Candidate]:
        nonlocal work
        for one in simplifier(best.case):
            if calls <= 0 or work > _MOST_ELEMENTS_TRIED or runner.is_late:
                return
            if (fingerprint := _fingerprint(one)) in tried or not subject.admits(one):
                continue
            tried.add(fingerprint)
            work += one.elements
            features = runner.features_of(one)
            if _counted(features) <= _counted(best.features) and (rank := _rank(one, features, runner)) < best.rank:
                yield _Candidate(rank, one, features)

    best = _Candidate(_rank(case, features := runner.features_of(case), runner), case, features)
    stuck = 0  # how many simplifiers in a row have nothing to offer
    position = 0
    with np.errstate(all="ignore"):
        while stuck < len(simplifiers):
            candidates = simpler(best, simplifiers[position])
            for candidate in candidates if run_ahead is None else _in_packs(candidates, run_ahead):
                calls -= 1
                if fails(candidate.case, candidate.features):
                    best, stuck = candidate, 0
                    break
            else:
                stuck += 1
                position = (position + 1) % len(simplifiers)
    return best.case


def _rank(case: Case, features: Features, runner: Runner) -> tuple[Any, ...]:
    return len(_counted(features)), *runner.subject.complexity(case)


def _in_packs(candidates: Iterator[_Candidate], run_ahead: Callable[[list[Case]], None]) -> Iterator[_Candidate]:
    while pack := list(islice(candidates, _CANDIDATES_PER_PACK)):
        run_ahead([one.case for one in pack])
        yield from sorted(pack, key=lambda one: one.rank)


def _fingerprint(case: Case) -> Hashable:
    arrays = [(array.dtype, array.shape, array.tobytes()) for array in case.operands.values()]
    settings = [*case.views.items(), *case.mapped.items(), *case.program.attrs]
    return hash((*arrays, *case.program.lines({}), *settings, case.derivative, case.wrt, case.huge))
