"""Run by test_plugin.py, in an interpreter that has torch and JAX."""

import subprocess
import sys

import pytest
import torch
from model_kernels import PLANTED, RIGHT, caches, experts, segments  # noqa: F401 - they register

import xcheck
from xcheck import Indices, Values

LOOKUP = {"table": Values("rows dim"), "indices": Indices("items", into="rows")}
# The benchmark runs them all. These each need something else of the search.
SAMPLE = (
    "does_not_clamp_to_float8 computes_offsets_in_int32 stores_past_the_end_of_an_operand "
    "writes_to_a_copy_of_a_strided_cache "
    "loses_the_gradient_of_duplicates overflows_before_it_divides starts_the_maximum_at_zero"
)


@pytest.fixture(autouse=True)
def stop_at_the_first_bug(monkeypatch):
    monkeypatch.setattr("xcheck.testing.check._MOST_BUGS", 1)


@pytest.mark.parametrize("name", SAMPLE.split())
def test_a_planted_fault_is_caught(name):
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(PLANTED[name].function, **PLANTED[name].options)
    if name in SAMPLE.split()[:2]:
        done = subprocess.run([sys.executable, "-c", caught.value.findings[0].script], capture_output=True, text=True)
        assert done.returncode == 1 and "AssertionError" in done.stderr, done.stderr


@pytest.mark.parametrize("name", list(RIGHT)[::3])
def test_a_right_kernel_passes(name):
    assert xcheck.check(RIGHT[name].function, **RIGHT[name].options, cases=60).cases == 60


def test_the_gradient_of_a_second_result_is_checked():
    def reference(table, indices):
        return table[indices], table[indices].sum(0)

    with pytest.raises(xcheck.Mismatch) as caught:
        kernel = lambda table, indices: (table[indices], table[indices].sum(0).detach() + 0 * table[0])  # noqa: E731
        xcheck.check(kernel, reference=reference, operands=LOOKUP, framework="torch")
    (finding,) = caught.value.findings
    done = subprocess.run([sys.executable, "-c", finding.script], capture_output=True, text=True)
    assert (finding.kind, finding.output) == ("gradient", "table") and "AssertionError" in done.stderr


def test_a_tie_may_split_its_gradient_otherwise():
    options = {"operands": {"x": Values("n k")}, "framework": "torch", "cases": 80}
    assert xcheck.check(lambda x: x.max(1).values, reference=lambda x: x.amax(1), **options).gradients


@pytest.mark.parametrize("framework", ["torch", "jax"])
def test_float8(framework):
    def lookup(table, indices):
        return table[indices]

    options = {"framework": framework, "where": {"dtype": ["float8_e4m3fn", "float8_e5m2"], "index_dtype": "int64"}}
    assert xcheck.check(lookup, reference=lookup, operands=LOOKUP, **options, cases=6).features["dtype=float8_e5m2"]
    if framework == "torch":
        assert xcheck.check(lookup, "take", **options, gradients=False, cases=200).features["dtype=float8_e4m3fn"]
        with pytest.raises(xcheck.Mismatch, match="wrong value"):
            xcheck.check(
                lambda *operands: lookup(*operands).to(torch.float8_e5m2).to(operands[0].dtype),
                reference=lookup,
                operands=LOOKUP,
                **options,
            )


def test_a_fault_of_torch_s_own_is_named_as_such():
    def highest(data, indices, updates, axis):
        return torch.scatter_reduce(data, axis, indices, updates, "amax", include_self=False)

    where = {"reduce": "max", "include_self": False, "dtype": ["float32"], "index_dtype": ["int64"]}
    with pytest.raises(xcheck.Mismatch, match=r"torch\.scatter_reduce gives the same wrong answer"):
        xcheck.check(highest, "put_along_axis", framework="torch", where=where, without=["negative_index"], cases=600)
