import json
import os
import re
from functools import cache
from itertools import groupby

import numpy as np
import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.loading import dialect_names, load_dialect
from xcheck.backends.process import close_hosts
from xcheck.execute.probing import ProbeResult, behaviour_of, observe
from xcheck.execute.runner import Runner
from xcheck.execute.selection import Selection, select_units
from xcheck.generate.probes import index_probes, other_probes
from xcheck.oracle.comparison import identical
from xcheck.spec.ops import op_names

WITHIN_TORCH = ("torch", "torch", "--op", "take_along_axis")
TO_TENSORFLOW = ("torch", "tensorflow", "--op", "put_along_axis")
TO_PADDLE = ("torch", "paddle", "--op", "put_along_axis")
TO_MXNET = ("paddle", "mxnet", "--op", "scatter_nd")
DUPLICATES = "gradient of duplicates under assignment"


@pytest.fixture(scope="module")
def diff(xcheck):
    return cache(lambda *arguments: json.loads(xcheck("diff", *arguments, "--json", status=0).stdout))


def parting(diff, topic, api):
    """The effect and both behaviours of the one difference on this topic that an API is in."""
    (one,) = (
        one for one in diff["differences"] if one["topic"] == topic and api in one["a"]["apis"] + one["b"]["apis"]
    )
    return one["effect"], one["a"]["behaviour"], one["b"]["behaviour"]


def test_two_apis_of_one_framework(xcheck):
    lines = xcheck("diff", *WITHIN_TORCH, env=os.environ | {"COLUMNS": "80"}, status=0).stdout.splitlines()
    at = lines.index("index past the end · take_along_axis")
    assert lines[at + 1 : at + 3] == ["  data [10., 20., 30.]   indices [4]", "  torch.gather: raises"]
    assert lines[at + 4] == "  torch.take_along_dim: wraps   [20.]"
    assert lines[2].startswith("Silent") and lines[4] == "index of length 1 off the axis · take_along_axis"
    assert all(len(line) <= 80 and line == line.rstrip() for line in lines)
    assert not any(":out" in line for line in lines)


def test_nan_under_max_meets_its_counterpart_in_another_op(diff):
    found = diff(*TO_TENSORFLOW)
    assert parting(found, "NaN update under max", "tf.tensor_scatter_nd_max") == ("silent", "wins", "loses")
    assert not any("duplicates" in one["topic"] for one in found["differences"])  # both give every writer the gradient


def test_nan_the_gradient_of_duplicates_and_what_is_lacking(diff):
    found = diff(*TO_PADDLE)
    assert parting(found, "NaN update under max", "paddle.put_along_axis") == ("silent", "wins", "loses")
    assert parting(found, DUPLICATES, "paddle.put_along_axis") == ("silent", "every writer", "last writer only")
    gaps = {(gap["lack"], gap["api"]): gap["what"] for gap in found["gaps"]}
    assert "float16 values" in gaps["dtype", "paddle.put_along_axis"]


@pytest.mark.parametrize(
    "backend, api, expected",
    [
        ("jax", "jax.Array.at", {DUPLICATES: "last writer only", "NaN update under max": "wins"}),
        ("mxnet", "mxnet.nd.scatter_nd", {DUPLICATES: "every writer"}),
    ],
)
def test_what_a_campaign_observes(backend, api, expected):
    unit, *_ = select_units(Selection([backend], apis=[api]), lambda event: None)
    with Runner(unit) as runner:
        seen = observe(runner, [probe for probe in other_probes(runner.subject.space) if probe.topic in expected])
    close_hosts()
    assert {one.topic: one.behaviour for one in seen} == expected


def test_subscripts_and_embeddings(diff):
    found = diff("numpy", "torch", "--op", "subscript")
    apart = ("silent", "array's axis comes first", "integer is applied first")
    assert parting(found, "integer and array apart", "torch.Tensor.__getitem__:key") == apart
    assert parting(found, "negative step", "torch.Tensor.__setitem__:key") == ("starts_raising", "accepts", "raises")
    found = diff("torch", "paddle", "--op", "embedding", "--op", "embedding_bag")
    padding = parting(found, "index of the padding", "paddle.nn.functional.embedding")
    assert padding == ("silent", "reads the row", "reads zeros")
    assert ("counterpart", "torch.nn.functional.embedding_bag") in {(gap["lack"], gap["api"]) for gap in found["gaps"]}


def test_scatters_into_zeros_and_an_unchecked_write(diff):
    found = diff(*TO_MXNET)
    winners = [("silent", "adds up", f"{which} wins") for which in ("first", "last")]  # MXNet's threads decide
    assert parting(found, "duplicates into zeros", "paddle.scatter_nd") in winners
    assert parting(found, "index past the end", "paddle.scatter_nd") == ("fatal", "raises", "dies")
    gaps = {(gap["lack"], gap["api"]): gap["what"] for gap in found["gaps"]}
    assert gaps["counterpart", "paddle.scatter_nd_add"] == []  # MXNet 1 cannot add into given data


@pytest.mark.parametrize("arguments", [TO_TENSORFLOW, TO_PADDLE, TO_MXNET], ids=" ".join)
def test_both_sides_of_an_example_had_the_same_input(diff, arguments):
    differences = diff(*arguments)["differences"]
    for one in differences:
        a, b = (one[side]["sample"] for side in "ab")
        assert [a["case"].get(name) for name in ("data", "updates")] == [b["case"].get(n) for n in ("data", "updates")]
        assert np.array_equal(*(np.ravel(sample["case"]["indices"]["values"]) for sample in (a, b)))
        assert repr(a["result"]) != repr(b["result"]) or one["effect"] == "fatal"
        assert (one["effect"] == "silent") == bool(a["result"] and b["result"])
    silent = [one["effect"] == "silent" for one in differences]
    assert silent[0] and silent == sorted(silent, reverse=True)


def test_eager_against_compiled(diff):
    found = diff("tensorflow", "tensorflow", "--mode", "eager", "--mode", "compiled", "--api", "tf.gather")
    assert parting(found, "index past the end", "tf.gather") == ("stops_raising", "raises", "clamps")


def test_two_builds_meet_api_by_api(diff, python_of):
    found = diff("numpy", f"numpy={python_of('numpy')}")
    assert len(found["matches"]) > 5 and all(match["a"] == match["b"] and match["probes"] for match in found["matches"])
    assert found["differences"] == found["gaps"] == []


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["numpy", "troch"], "Did you mean 'torch'?"),
        (["numpy", "numpy", "--op", "tkae"], "unknown op 'tkae'"),
        (["numpy", "torch", "--api", "torch.gahter"], "Did you mean 'torch.gather'?"),
        (["numpy", "numpy", "--mode", "eager", "--mode", "compiled"], "numpy has no compiled mode"),
        (["numpy", "numpy", *["--device", "cpu"] * 3], "once for both sides, or twice"),
        (["numpy", "numpy", "--op", "gather_nd"], "no two can take the same input"),
    ],
)
def test_bad_arguments(xcheck, arguments, message):
    assert message in xcheck("diff", *arguments, status=2).stderr


@pytest.mark.parametrize("name", dialect_names())
def test_the_probes_of_a_topic_tell_its_behaviours_apart(name):
    """Otherwise an API could get a name for what it does not do."""
    dialect = load_dialect(name)
    for api in [api for api in dialect.apis.values() if api.op in op_names()]:
        space = Contract(dialect, api, dialect.file.version, ["vjp"], "cpu", next(iter(dialect.file.pace))).space
        for topic, group in groupby([*index_probes(space), *other_probes(space)], lambda probe: probe.topic):
            probes = list(group)
            alike = {
                frozenset([one, other])
                for one in probes[0].outcomes
                for other in probes[0].outcomes
                if one < other and all(same(probe.outcomes[one], probe.outcomes[other]) for probe in probes)
            }
            # A lost write has two names.
            assert alike <= {frozenset(["drops", "fills"])}, (api.name, topic)


def same(one, other):
    return one.shape == other.shape and identical(one, other).all()


@pytest.mark.parametrize(
    "seen, behaviour",
    [
        ([["wraps", "clamps"], ["wraps"]], "wraps"),
        ([["wraps"], ["raises"]], "wraps or raises"),
        ([["drops", "fills"], ["dies"]], "dies"),
    ],
)
def test_naming_a_behaviour(seen, behaviour):
    assert behaviour_of([ProbeResult(frozenset(names), None) for names in seen]) == behaviour


def test_the_porting_page_has_silent_changes_and_lost_checks_first(xcheck, tmp_path):
    xcheck("diff", "numpy", "torch", "--op", "take_along_axis", "--op", "scatter", "--out", tmp_path, status=0)
    page = (tmp_path / "porting.html").read_text()
    assert re.findall(r'<section id="(\w+)"', page)[:2] == ["silent", "stops_raising"]
    assert "index past the end" in page and "<script" not in page
    assert json.loads((tmp_path / "diff.json").read_text())["b"]["backend"] == "torch"
