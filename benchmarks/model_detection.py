"""Faults caught, and false alarms, on the catalogue of model kernels: by xcheck, and by the two usual kinds of test.

Needs an interpreter with torch and xcheck:  python benchmarks/model_detection.py [planted|right] [NAME...]
"""

import argparse
import itertools
import multiprocessing
import os
import time

import torch
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from model_kernels import HALVES, PLANTED, RIGHT, caches, experts, segments  # noqa: F401 - they register

import xcheck
import xcheck.testing.check
from xcheck.generate.sizes import Length, parse_shape

LONGEST_AXIS = 64  # in the stock test, as in the examples of Hypothesis's and of most projects


def random_operands(family, sizes, dtype):
    """As a test would make them: normal values, uniform indices with padding at the end, and sorted random offsets."""
    for operand in family.operands.values():
        shape = [axis.of(sizes) for axis in parse_shape(operand.shape)]
        if isinstance(operand, xcheck.Values):
            yield torch.randn(shape).to(getattr(torch, operand.dtype or dtype))
            continue
        bound = Length.parse(operand.into).of(sizes)
        if isinstance(operand, xcheck.Offsets):
            inner = torch.randint(bound + 1, (shape[0] - 2,)).sort()[0]
            yield torch.cat([torch.tensor([0]), inner, torch.tensor([bound])])
        elif operand.unique:
            real = torch.randperm(bound)[: shape[0] - shape[0] // 4]
            yield torch.cat([real, torch.full((shape[0] - len(real),), operand.padding)])
        else:
            yield torch.randint(bound, shape)


def outputs_of(function, operands, gradients):
    operands = [one.clone().requires_grad_(gradients and one.is_floating_point()) for one in operands]
    result = function(*operands)
    if result is None or not gradients:
        return [operands[0].float() if result is None else result]
    torch.manual_seed(0)
    result.backward(torch.randn_like(result))
    return [result, *(one.grad for one in operands if one.requires_grad)]


def compare_once(entry, sizes, dtype):
    operands = list(random_operands(entry.family, sizes, dtype))
    gradients = entry.options.get("gradients", True) and entry.family.reference.__module__ != caches.__name__
    tolerance = 1e-4 if dtype == "float32" else 5e-2
    actual, expected = (outputs_of(one, operands, gradients) for one in (entry.function, entry.family.reference))
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)


def parametrised_test(entry, seconds, number):
    torch.manual_seed(number)
    usual = entry.family.usual
    for *lengths, dtype in itertools.product(*usual.values(), HALVES):
        compare_once(entry, dict(zip(usual, lengths, strict=True)), dtype)


def stock_test(entry, seconds, number):
    listed, deadline = entry.family.sizes, time.perf_counter() + seconds
    free = st.integers(1, LONGEST_AXIS)
    sizes = {name: st.sampled_from(listed[name]) if name in listed else free for name in entry.family.usual}

    @seed(number)
    @settings(
        max_examples=10**9,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.fixed_dictionaries(sizes), st.sampled_from(HALVES), st.integers(0, 2**31))
    def test(sizes, dtype, values):
        if time.perf_counter() > deadline:
            raise SystemExit(0)
        torch.manual_seed(values)
        compare_once(entry, sizes, dtype)

    test()


def fails(test, *arguments):
    """In a process of its own, since some faults damage memory."""

    def quietly():

        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        try:
            test(*arguments)
        except SystemExit:
            os._exit(0)

    process = multiprocessing.get_context("fork").Process(target=quietly)
    process.start()
    process.join()
    return process.exitcode != 0


def with_xcheck(entry, seconds, number):
    """Whether it fails, and what to say of that."""
    start = time.perf_counter()
    try:
        checked = xcheck.check(entry.function, **entry.options, seconds=seconds, seed=number)
    except xcheck.Mismatch as mismatch:
        finding = mismatch.findings[0]
        return True, f"{time.perf_counter() - start:4.1f} s  {finding.kind}: {finding.when}; {finding.case.attrs}"
    return False, f"{time.perf_counter() - start:4.1f} s  {checked.cases} cases"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["planted", "right"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seconds", type=float, help="default: 10 for a planted fault, 30 for a right kernel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only-xcheck", action="store_true")
    options = parser.parse_args()
    catalogue, seconds = (
        (PLANTED, options.seconds or 10) if options.kind == "planted" else (RIGHT, options.seconds or 30)
    )
    xcheck.testing.check._MOST_BUGS = 1
    names, failed = options.names or list(catalogue), [0, 0, 0]
    for name in names:
        arguments = catalogue[name], seconds, options.seed
        is_caught, words = with_xcheck(*arguments)
        others = [] if options.only_xcheck else [fails(test, *arguments) for test in (stock_test, parametrised_test)]
        failed = [sum(pair) for pair in zip(failed, [is_caught, *others], strict=False)]
        marks = " ".join("fails " if one else "passes" for one in (is_caught, *others))
        print(f"{name:<44} {marks} {words}", flush=True)
    for label, count in zip(["xcheck", "a stock Hypothesis test", "a parametrised test"], failed, strict=False):
        print(f"{label} fails {count} of {len(names)}")


if __name__ == "__main__":
    main()
