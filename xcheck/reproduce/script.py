"""A standalone script for a finding. It exits 1 while the bug is there, and 0 once any right answer comes."""

import ast
import base64
import re
import sys
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

import numpy as np

from xcheck.errors import printable
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.reproduce.source import defines, literal, quote
from xcheck.results.schema import Finding
from xcheck.results.wording import headline
from xcheck.spec.case import Case
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.key import key_text
from xcheck.subject.failure import Failure
from xcheck.triage.confirm import REPEATS
from xcheck.triage.diagnosis import Diagnosis
from xcheck.worker import views
from xcheck.worker.calls import POISON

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


class _Call(NamedTuple):
    """Lines that leave one output in `actual`."""

    forward: list[str]  # all of them, unless the backward pass can be run apart
    backward: list[str] = []


def reproducer(diagnosis: Diagnosis, finding: Finding, runner: Runner) -> str:
    unit, failure, shown = runner.unit, diagnosis.failure, diagnosis.victim or diagnosis.case
    body = _operands(shown, runner) + _call_and_check(diagnosis, shown, runner)
    if diagnosis.victim is not None:
        first = diagnosis.case
        forward, backward = _call(first, runner, first.derivative or "forward", "")
        damage = _operands(first, runner) + forward + backward
        body = ["# This call does the damage.", *_loop(REPEATS, damage), "# This one shows it.", *body]
    if diagnosis.unstable or failure.lethal:
        hang = failure.symptom == "hang"
        seconds = _HANG_SECONDS if hang and unit.mode == "eager" else 300
        calls = 2 * max(_CALLS_OF_A_RACE if diagnosis.races else REPEATS, min(diagnosis.runs, _MOST_CALLS))
        restore = ["after_fork()"] if defines(unit.backend.adapter, "after_fork") else []
        main = "def main():\n" + indent("\n".join(restore + (body if hang else _loop(calls, body))), "    ")
        start = "fork" if runner.host.can_fork_for(unit.device) else "spawn"
        seconds += _IMPORT_SECONDS if start == "spawn" else 0
        text = f"{main}\n\n\n{_GUARD.format(processes=1 if hang else 3, seconds=seconds, start=start)}"
    else:
        text = "\n".join(body)
    header = [
        f"{finding.backend} {finding.version}, {finding.api}: {headline(finding)}",
        f"When: {finding.when}.",
        "Exits 1 while the bug is there, and 0 once it is gone.",
    ]
    comments = "\n".join(f"# {printable(line)}" for line in header)
    threads = _THREADS if diagnosis.unstable else ""
    return f"{comments}\n{threads}{_preamble(text, shown, unit)}\n\n\n{text}\n"


def _preamble(text: str, case: Case, unit: Unit) -> str:
    """The imports and the functions that `text` needs."""
    used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    used -= {*case.operands, *case.program.results}
    adapter = unit.backend.adapter
    statements = [
        f"import {name}" for name in ("base64", "ctypes", "multiprocessing", "signal", "sys", "zlib") if name in used
    ]
    statements += ["import numpy as np", *quote(adapter, used), *quote(Path(views.__file__), used)]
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


def _operands(case: Case, runner: Runner) -> list[str]:
    unit = runner.unit
    lines = [f"prepare({unit.device!r})"] if defines(unit.backend.adapter, "prepare") else []
    lines += [f"{unit.api.setup}()"] if unit.api.setup else []
    if unit.device != "cpu":
        poison = f"np.full({POISON.size}, {POISON[0]!s}, 'float32')"
        lines.append(f"to_tensor({poison}, {unit.device!r})  # memory that is used again is not zero")
    for name, stack in runner.subject.inputs(case.batch).items():
        convert = f"to_tensor({{}}, {unit.device!r})"
        if DTYPE_OF[stack.dtype].name == "bfloat16":
            convert = f"to_bfloat16({convert})"
        array = literal(stack[0, ...])
        if name in case.views:
            make, helpers = views.VIEWS[case.views[name]]
            arguments = ", ".join([array, f"lambda array: {convert.replace('{}', 'array', 1)}", *helpers])
            lines.append(f"{name} = {make.__name__}({arguments})")
        else:
            lines.append(f"{name} = {convert.replace('{}', array, 1)}")
    return lines


def _call(case: Case, runner: Runner, phase: str, output: str) -> _Call:
    """`output` is a result, or the operand whose gradient is wanted. If it is neither, the first one will do."""
    unit, results = runner.unit, case.program.results
    named = unit.own.keywords if unit.own else _parameters(unit)
    keywords = [f"{name}={value!r}" for name, value in runner.subject.keywords(case.batch).items() if name in named]
    operands = [one if isinstance(one, str) else f"np.s_[{key_text(one)}]" for one in case.program.arguments]
    out = output if output in results else results[0]
    lines, function, read_result = [], unit.api.call, f"actual = to_numpy({out})"
    if unit.mode == "compiled":
        listed = ", ".join(operands)
        options = "".join(f", {name}={value!r}" for name, value in unit.api.compile_options.items())
        lines.append(f"function = compiled(lambda {listed}: {function}({', '.join([listed, *keywords])}){options})")
        function, keywords = "function", []
    if case.derivative is None:
        return _Call([*lines, f"{', '.join(results)} = {function}({', '.join(operands + keywords)})", read_result])
    if unit.api.in_place:
        operands[0] = f"copy({operands[0]})"
    primals, tangents = ", ".join(case.wrt), ", ".join(f"{name}_tangent" for name in case.wrt)
    tracked = f"lambda {primals}: {function}({', '.join(operands + keywords)})"
    if case.derivative == "forward_mode":
        read_tangent = f"actual = 0 * to_numpy({out}) if tangent is None else to_numpy(tangent)"
        lines.append(f"{out}, tangent = jvp({tracked}, [{primals}], [{tangents}])")
        return _Call([*lines, read_result if phase == "forward" else read_tangent])
    if phase == "second_order":
        return _Call([*lines, f"actual = to_numpy(second_order({tracked}, [{primals}], cotangent, [{tangents}]))"])
    lines.append(f"{out}, pullback = vjp({tracked}, {primals})")
    if phase == "forward":
        return _Call([*lines, read_result])
    backward = ["pullback(cotangent)"] if case.derivative == "second_backward" else []
    gradients = ", ".join(f"d_{name}" for name in case.wrt)
    backward.append(f"{gradients}{',' if len(case.wrt) == 1 else ''} = pullback(cotangent)")
    return _Call(lines, [*backward, f"actual = to_numpy(d_{output if output in case.wrt else case.wrt[0]})"])


def _parameters(unit: Unit) -> list[str]:
    for statement in quote(unit.backend.adapter, [unit.api.call]):
        match ast.parse(statement).body[0]:
            case ast.FunctionDef(name=unit.api.call, args=arguments):
                return [argument.arg for argument in arguments.args + arguments.kwonlyargs]
    return []


def _call_and_check(diagnosis: Diagnosis, case: Case, runner: Runner) -> list[str]:
    failure, ruling = diagnosis.failure, diagnosis.ruling
    phase = case.derivative or "forward" if failure.symptom == "mutation" or failure.lethal else failure.phase
    forward, backward = _call(case, runner, phase, failure.output)
    if failure.loses_device and defines(runner.unit.backend.adapter, "synchronize"):
        first = next(iter(case.operands))
        (backward or forward).append(f"synchronize({first})  # reading an empty result does not wait for the kernel")
    call = forward + backward
    if ruling.status == "must_raise":
        return [
            "try:",
            *_indented(call),
            "except Exception as error:",
            "    print('raised', type(error).__name__)",
            "else:",
            "    sys.exit(f'expected an error, got {actual}')",
        ]
    checks = _checks(failure, case)
    if failure.symptom != "missing" and (ruling.status == "unspecified" or failure.phase in ruling.may_refuse):
        # Once the forward pass has taken an unspecified input, the backward pass may no longer refuse it.
        if failure.phase not in ruling.may_refuse:
            call, checks = forward, backward + checks
        refused = ["except Exception as error:  # refusing this input is fine", "    print('refused:', error)"]
        return ["try:", *_indented(call), *refused, *(["else:", *_indented(checks)] if checks else [])]
    return call + checks


def _checks(failure: Failure, case: Case) -> list[str]:
    if failure.symptom == "mutation":
        before = case.operands[failure.output]
        return [f"np.testing.assert_array_equal(to_numpy({failure.output}), {literal(before)}, 'it was changed')"]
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
