"""A standalone script for a finding. It exits 1 while the bug is there, and 0 once any right answer comes."""

import ast
import base64
import re
import sys
from pathlib import Path
from textwrap import indent

import numpy as np

from xcheck.errors import printable
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.reproduce.calls import call_lines, set_up_lines
from xcheck.reproduce.operands import reading
from xcheck.reproduce.source import defines, literal, quote
from xcheck.results.schema import Finding
from xcheck.results.wording import headline
from xcheck.spec.case import Case
from xcheck.spec.dtypes import FLOAT8, Array
from xcheck.subject.failure import Failure
from xcheck.triage.confirm import REPEATS
from xcheck.triage.diagnosis import Diagnosis
from xcheck.worker import memory, views

_LONGEST_LITERAL = 1500
_HANG_SECONDS, _IMPORT_SECONDS = 10, 30
_MOST_CALLS = 5000
_CALLS_OF_A_RACE = 300  # on a busy machine, its threads seldom meet
_THREADS = 'import os\n\nos.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one\n'
_GUARD = """\
def guarded():
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
        signal.signal(number, signal.SIG_DFL)  # a framework's own handler may hang
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # end with the parent
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    main()


# In a child process, so that a crash or a hang also ends with status 1.
if __name__ == "__main__":
    for _ in range({processes}):
        child = multiprocessing.get_context("{start}").Process(target=guarded, daemon=True)
        child.start()
        child.join({seconds})
        child.kill()
        if child.exitcode != 0:
            sys.exit("still running" if child.exitcode is None else f"failed with exit code {{child.exitcode}}")"""


def reproducer(diagnosis: Diagnosis, finding: Finding, runner: Runner) -> str:
    unit, failure, shown = runner.unit, diagnosis.failure, diagnosis.victim or diagnosis.case
    body = set_up_lines(shown, runner, diagnosis.strays) + _call_and_check(diagnosis, shown, runner)
    if diagnosis.victim is not None:
        first = diagnosis.case
        forward, backward = call_lines(first, runner, first.derivative or "forward", "")
        damage = set_up_lines(first, runner) + forward + backward
        body = ["# This call does the damage.", *_loop(REPEATS, damage), "# This one shows it.", *body]
    if diagnosis.unstable or failure.lethal:
        hang = failure.symptom == "hang"
        seconds = _HANG_SECONDS if hang and unit.mode == "eager" else 300
        calls = 2 * max(_CALLS_OF_A_RACE if diagnosis.races else REPEATS, min(diagnosis.runs, _MOST_CALLS))
        restore = ["after_fork()"] if defines(unit.backend.files, "after_fork") else []
        main = "def main():\n" + indent("\n".join(restore + (body if hang else _loop(calls, body))), "    ")
        start = "fork" if runner.host.can_fork_for(unit.device) else "spawn"
        seconds += _IMPORT_SECONDS if start == "spawn" else 0
        text = f"{main}\n\n\n{_GUARD.format(processes=1 if hang else 3, seconds=seconds, start=start)}"
    else:
        text = "\n".join(body)
    header = [
        f"{finding.backend} {finding.version}, {finding.api}: {headline(finding)}",
        f"When: {finding.when}.",
        *([f"The first stage that gets it wrong: {finding.stage}."] if finding.stage else []),
        "Exits 1 while the bug is there, and 0 once it is gone.",
    ]
    comments = "\n".join(f"# {printable(line)}" for line in header)
    threads = _THREADS if diagnosis.unstable else ""
    return f"{comments}\n{threads}{_preamble(text, shown, unit)}\n\n\n{text}\n"


def _preamble(text: str, case: Case, unit: Unit) -> str:
    """The imports and the functions that `text` needs."""
    used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    used -= {*case.operands, *(step.result for step in case.program.steps), *case.program.results}
    adapter = unit.backend.files
    statements = [
        f"import {name}" for name in ("base64", "ctypes", "multiprocessing", "signal", "sys", "zlib") if name in used
    ]
    statements += ["import numpy as np", *quote(adapter, used), *quote((Path(views.__file__),), used)]
    statements += quote((Path(memory.__file__),), used) if used & {"Guarded", "Spread"} else []
    statements += [f"import {name}" for name in unit.backend.imports]
    statements += _own_function(unit)
    blocks = dict.fromkeys(statements)
    spaced = [f"\n\n{block}\n\n" if re.match(r"def |class |@", block) else block for block in blocks]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(spaced)).rstrip()


def _own_function(unit: Unit) -> list[str]:
    if unit.own is None:
        return []
    if unit.own.pickled is None:
        return [f"{unit.api.call} = ...  # put the function under test here"]
    folders = [entry for entry in unit.backend.sys_path or () if not entry.startswith((sys.prefix, sys.base_prefix))]
    variables = [f"# Set {printable(name)} as the test does." for name, _ in unit.backend.variables]
    loaded = f"pickle.loads(base64.b64decode({base64.b64encode(unit.own.pickled).decode()!r}))"
    imports = ["import base64", "import pickle", "import sys"]
    return [
        *imports,
        *variables,
        f"sys.path[:0] = {folders!r}",
        "# The function under test.",
        f"globals().update({loaded})",
    ]


def _loop(times: int, lines: list[str]) -> list[str]:
    return [f"for _ in range({times}):", *_indented(lines)]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _call_and_check(diagnosis: Diagnosis, case: Case, runner: Runner) -> list[str]:
    failure, ruling = diagnosis.failure, diagnosis.ruling
    phase = case.derivative or "forward" if failure.symptom == "mutation" or failure.lethal else failure.phase
    forward, backward = call_lines(case, runner, phase, failure.output)
    if failure.loses_device and defines(runner.unit.backend.files, "synchronize"):
        first = next(iter(case.operands))
        (backward or forward).append(f"synchronize({first})  # reading an empty result does not wait for the kernel")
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
            "    print('raised', type(error).__name__)",
            "else:",
            "    sys.exit(f'expected an error, got {actual}')",
        ]
    checks = _checks(failure, case, runner)
    if failure.symptom != "missing" and (ruling.status == "unspecified" or failure.phase in ruling.may_refuse):
        # Once the forward pass has taken an unspecified input, the backward pass may no longer refuse it.
        if failure.phase not in ruling.may_refuse:
            call, checks = forward, backward + checks
        refused = ["except Exception as error:  # refusing this input is fine", "    print('refused:', error)"]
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
        return []
    expected = failure.expected[0, ...]
    lines = [f"assert actual.shape == {expected.shape}, f'expected shape {expected.shape}, got {{actual.shape}}'"]
    if comparison is None:
        if failure.kind != "dtype" and (failure.actual is None or failure.actual.dtype == expected.dtype):
            return lines
        return [
            *lines,
            _dtype_check(expected, failure.output if failure.output in case.program.results else f"d_{failure.output}"),
        ]
    if comparison.share is not None:
        total = " + ".join(f"to_numpy(d_{name}).ravel()[{at}].sum()" for name, at in comparison.share.positions.items())
        share = comparison.share
        comment = "# Tied elements may split their gradient in any way, but it must add up."
        return [comment, f"np.testing.assert_allclose({total}, {share.total!r}, rtol=0, atol={share.slack * 2:.2g})"]
    for cell, values in comparison.choices.items():
        options = literal(np.array(values, expected.dtype))
        return [f"assert actual.flat[{cell}] in {options}, f'{{actual.flat[{cell}]}} is the value of no participant'"]
    for cell in np.flatnonzero(comparison.wrong[0] & np.isinf(comparison.slack[0]))[
        :1
    ]:  # no one value is the right one
        return [f"assert actual.flat[{cell}] != {literal(np.asarray(comparison.actual.flat[cell]))}, 'as it was seen'"]
    return _value_check(expected, comparison.slack[0, ...], comparison.wrong[0, ...], comparison.signed_zeros)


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
    lines.append(f"expected = {literal(expected)}")
    if signed_zeros:
        return [*lines, "assert actual.tobytes() == expected.tobytes(), f'expected {expected}, got {actual}'"]
    if slack.max() > 0:
        return [*lines, f"np.testing.assert_allclose(actual, expected, rtol=0, atol={slack.max():.4g})  # rounding"]
    return [*lines, "np.testing.assert_array_equal(actual, expected)"]
