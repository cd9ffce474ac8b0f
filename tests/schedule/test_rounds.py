"""A default search pauses after its first round, so that every API is begun before any is finished."""

from dataclasses import replace

import msgspec
import pytest

from xcheck.backends.backend import resolve
from xcheck.execute.unit import Unit
from xcheck.results.events import Counted, Paused
from xcheck.schedule.campaign import Effort, search_jobs
from xcheck.schedule.processes import ProcessPool

APIS = ("numpy.take_along_axis", "numpy.put_along_axis", "numpy.ufunc.at")


def events_of(width, effort):
    backend, events = resolve("numpy"), []
    apis = [msgspec.structs.replace(backend.dialect.apis[name], effort=0.1) for name in APIS]
    pool = ProcessPool(width)
    try:
        pool.run(search_jobs([Unit(backend, api) for api in apis], effort, []), events.append)
    finally:
        pool.close()
    return [one for one in events if isinstance(one, Paused) or (isinstance(one, Counted) and one.result.complete)]


@pytest.fixture(scope="module")
def in_one_process():
    return events_of(1, Effort())


def test_every_first_round_comes_before_any_second(in_one_process):
    assert list(map(type, in_one_process)) == [Paused] * 3 + [Counted] * 3
    assert [one.result.cases for one in in_one_process[3:]] == [240] * 3


def test_two_processes_give_the_same(in_one_process):
    def features(events):
        return {one.unit: one.result.features for one in events if isinstance(one, Counted)}

    assert features(events_of(2, Effort())) == features(in_one_process)


def test_a_run_with_its_own_budget_finishes_one_api_after_the_other():
    assert list(map(type, events_of(1, replace(Effort(), cases=60)))) == [Counted] * 3
