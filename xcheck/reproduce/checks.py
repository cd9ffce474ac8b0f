"""The lines of a reproducer that call the function, print what was expected and what came, and assert one thing."""

import numpy as np

from xcheck.backends.dialect import Idioms
from xcheck.execute.runner import Runner
from xcheck.reproduce.calls import call_lines
from xcheck.reproduce.operands import reading
from xcheck.reproduce.source import defines, literal
from xcheck.spec.case import Case
from xcheck.spec.dtypes import FLOAT8, Array
from xcheck.subject.failure import Failure
from xcheck.triage.diagnosis import Diagnosis

_LONGEST_LITERAL = 1500
_PRINT = "print('expected', expected, 'got', actual)"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def call_and_check(diagnosis: Diagnosis, case: Case, runner: Runner, idioms: Idioms) -> list[str]:
    failure, ruling = diagnosis.failure, diagnosis.ruling
    phase = case.derivative or "forward" if failure.symptom == "mutation" or failure.lethal else failure.phase
    forward, backward = call_lines(case, runner, phase, failure.output, idioms)
    if failure.loses_device and defines(runner.unit.backend.files, "synchronize"):
        first = next(iter(case.operands))
        (backward or forward).append(f"synchronize({first})")  # reading an empty result would not wait
    call = forward + backward
    if failure.kind == "stray_write":
        return [
            "try:",
            *_indented(call),
            "except Exception as error:",
            "    print(error)",
            *_checks(failure, case, runner),
        ]
    if ruling.status == "must_raise":
        return [
            "try:",
            *_indented(call),
            "except Exception as error:",
            "    print('raised as expected:', error)",
            "else:",
            "    raise AssertionError(f'expected an error, got {actual}')",
        ]
    checks = _checks(failure, case, runner)
    if failure.symptom != "missing" and (ruling.status == "unspecified" or failure.phase in ruling.may_refuse):
        # Once the forward pass has taken an unspecified input, the backward pass may no longer refuse it.
        if failure.phase not in ruling.may_refuse:
            call, checks = forward, backward + checks
        refused = ["except Exception as error:", "    print('refusing this input is fine:', error)"]
        return ["try:", *_indented(call), *refused, *(["else:", *_indented(checks)] if checks else [])]
    return call + checks


def _checks(failure: Failure, case: Case, runner: Runner) -> list[str]:
    if failure.kind == "stray_write":
        return [f"assert {failure.output}_memory.is_intact(), {failure.message!r}"]
    if failure.symptom == "mutation":
        before = runner.subject.inputs(case.batch)[failure.output][0, ...]
        after = reading(failure.output, runner.subject.call(case.batch))
        return [f"np.testing.assert_array_equal({after}, {literal(before)}, 'it was changed')"]
    comparison = failure.comparison
    if failure.expected is None:
        return ["print('got', actual)"]
    expected = failure.expected[0, ...]
    if comparison is None:
        if failure.kind != "dtype" and (failure.actual is None or failure.actual.dtype == expected.dtype):
            return _shape_check(expected)
        return [
            _dtype_check(expected, failure.output if failure.output in case.program.results else f"d_{failure.output}"),
        ]
    if comparison.share is not None:
        total = " + ".join(f"to_numpy(d_{name}).ravel()[{at}].sum()" for name, at in comparison.share.positions.items())
        share = comparison.share
        why = "tied elements may split their gradient in any way, but it must add up"
        check = f"np.testing.assert_allclose(actual, expected, rtol=0, atol={share.slack * 2:.2g}, err_msg={why!r})"
        return [f"actual = {total}", f"expected = {share.total!r}", _PRINT, check]
    for cell, values in comparison.choices.items():
        options = literal(np.array(values, expected.dtype))
        shown = f"print('expected one of', expected, 'at position {cell}, got', actual)"
        return [f"expected = {options}", shown, f"assert actual.flat[{cell}] in expected, 'no update has this value'"]
    unbounded = np.flatnonzero(comparison.wrong[0] & np.isinf(comparison.slack[0]))  # no one value is the right one
    for cell in unbounded[:1].tolist():
        return [f"assert actual.flat[{cell}] != {literal(np.asarray(comparison.actual.flat[cell]))}, 'as it was seen'"]
    return _value_check(expected, comparison.slack[0, ...], comparison.wrong[0, ...], comparison.signed_zeros)


def _shape_check(expected: Array) -> list[str]:
    check = f"assert actual.shape == {expected.shape}, f'expected shape {expected.shape}, got {{actual.shape}}'"
    return [f"expected = {literal(expected)}", _PRINT, check] if len(literal(expected)) <= _LONGEST_LITERAL else [check]


def _dtype_check(expected: Array, tensor: str) -> str:
    name = expected.dtype.name
    holds = f"is_bfloat16({tensor})" if name == "bfloat16" else f"actual.dtype == {name!r}"
    holds = f"float8_dtype({tensor}) == {name!r}" if name in FLOAT8 else holds
    return f"assert {holds}, f'expected dtype {name}, got {{{tensor}.dtype}}'"


def _value_check(expected: Array, slack: Array, wrong: Array, signed_zeros: bool) -> list[str]:
    lines = []
    if slack.min() != slack.max() or len(literal(expected)) > _LONGEST_LITERAL:
        at = np.flatnonzero(wrong)[:8]
        at = at[slack.ravel()[at] == slack.ravel()[at[0]]]
        lines.append(f"actual = actual.ravel()[{at.tolist()}]")
        expected, slack = expected.ravel()[at], slack.ravel()[at]
    lines += [f"expected = {literal(expected)}", _PRINT]
    if signed_zeros:
        return [*lines, "assert actual.tobytes() == expected.tobytes(), f'expected {expected}, got {actual}'"]
    if slack.max() > 0:
        return [*lines, f"np.testing.assert_allclose(actual, expected, rtol=0, atol={slack.max():.4g})"]
    return [*lines, "np.testing.assert_array_equal(actual, expected)"]
