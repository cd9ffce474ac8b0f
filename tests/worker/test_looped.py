"""A batch that is run as one loop gives what its cases give one by one."""

from dataclasses import replace
from itertools import islice

import pytest

from xcheck.backends.backend import resolve
from xcheck.backends.loading import ADAPTERS
from xcheck.backends.requests import outputs_of
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.oracle.comparison import equal
from xcheck.search.steering import Steering
from xcheck.spec.rng import Rng

# Each goes wrong in the third call that its process gets.
FAULT = """
calls = []
def take_along_axis(data, indices, axis):
    calls.append(axis)
    out = np.take_along_axis(data, indices, axis)
    if len(calls) == 3:
        {}
    return out
"""


def stream_of(runner):
    return runner.subject.stream("small", Rng(0), Steering(Rng(0)))


def test_torch_gives_the_same_in_every_pass_and_view():
    backend, seen = resolve("torch"), set()
    backend.install()
    with Runner(Unit(backend, backend.dialect.apis["torch.scatter_add"])) as runner:
        for draw in islice(stream_of(runner), 700):
            batch = draw.batch.select([row % len(draw.batch) for row in range(5)])
            whole, *others = runner.send(batch) if draw.ruling.status == "defined" else [{"error": True}]
            if others or whole["error"]:
                continue
            for row in (0, 1):
                (alone,) = runner.send(batch.select([row]))
                stacks = outputs_of(whole)
                assert stacks.keys() == alone["outputs"].keys()
                for name, stack in outputs_of(alone).items():
                    assert stack.dtype == stacks[name].dtype and equal(stack, stacks[name][row : row + 1]).all()
            seen |= draw.features[0]
    views = {"data_transposed", "updates_strided", "indices_expanded", "updates_expanded"}
    assert {"second_order", "forward_mode", "dtype=bfloat16", *views} <= seen


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("pass", None),
        ("raise ValueError('now and then')", "rejects_valid"),
        ("np.lib.stride_tricks.as_strided(data, [data.size + 1], [data.itemsize])[-1] = 7", "stray_write"),
        ("data += 1", "stray_write"),
        ("out += 1", "value"),
    ],
)
def test_a_fault_that_shows_once_in_the_loop_is_not_lost(tmp_path, fault, kind):
    (tmp_path / "adapter.py").write_text((ADAPTERS / "numpy.py").read_text() + FAULT.format(fault))
    backend = replace(resolve("numpy"), adapter=tmp_path / "adapter.py")
    with Runner(Unit(backend, backend.dialect.apis["numpy.take_along_axis"])) as runner:
        draw = stream_of(runner).plain(frozenset(), cases=6)
        verdict = runner.run(draw.batch, draw.ruling)
    assert verdict == Verdict() or kind
    assert getattr(verdict.failures.get(2), "kind", None) == kind
