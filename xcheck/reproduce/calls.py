"""The lines of a reproducer that make a case's operands and call the function."""

import ast
from typing import NamedTuple

from xcheck.backends.dialect import Idioms
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.programs.source import FUNCTION
from xcheck.reproduce.operands import operand_lines, reading
from xcheck.reproduce.source import defines, quote
from xcheck.spec.case import Case
from xcheck.spec.key import key_text
from xcheck.worker.functions import key_source, operands_of
from xcheck.worker.messages import Call


class CallLines(NamedTuple):
    """Lines that leave one output in `actual`."""

    forward: list[str]  # all of them, unless the backward pass can be run apart
    backward: list[str] = []


class _Function(NamedTuple):
    """In the unit's mode."""

    definition: list[str]
    name: str
    operands: list[str]
    keywords: list[str]


def _function(call: Call, unit: Unit) -> _Function:
    named = unit.own.keywords if unit.own else _parameters(unit)
    keywords = [f"{name}={value!r}" for name, value in call["keywords"].items() if name in named]
    lines, function = ([*call["source"].splitlines(), ""], FUNCTION) if call["source"] else ([], unit.api.call)
    transform = "converted" if unit.backend.dialect.file.converts else unit.mode
    if transform == "eager":
        arguments = [one if isinstance(one, str) else f"np.s_[{key_text(one)}]" for one in call["arguments"]]
        return _Function(lines, function, arguments, keywords)
    operands = operands_of(call)
    if not call["source"]:
        names = {name: name for name in operands}  # a compiler may not be able to trace np.s_
        arguments = [one if isinstance(one, str) else key_source(one, names) for one in call["arguments"]]
        function = f"lambda {', '.join(operands)}: {function}({', '.join(arguments + keywords)})"
    options = [f"{name}={value!r}" for name, value in (unit.api.compile_options | call["compile_options"]).items()]
    options = [repr(tuple(map(call["mapped"].get, operands)))] if unit.mode == "vmap" else options
    return _Function([*lines, f"function = {transform}({', '.join([function, *options])})"], "function", operands, [])


def set_up_lines(case: Case, runner: Runner, idioms: Idioms, bands: bool = False) -> list[str]:
    """All that comes before the call that is checked."""
    unit = runner.unit
    lines = [f"prepare({unit.device!r})"] if defines(unit.backend.files, "prepare") else []
    lines += [f"{unit.api.setup}()"] if unit.api.setup else []
    lines += _function(runner.subject.call(case.batch), unit).definition
    if earlier := runner.subject.earlier_call(case.batch):
        forward, _ = call_lines(earlier.case(0), runner, "forward", "", idioms)
        lines += [*operand_lines(earlier.case(0), runner, idioms), *forward[:-1], "print('compiled for these lengths')"]
    return lines + operand_lines(case, runner, idioms, bands)


def call_lines(case: Case, runner: Runner, phase: str, output: str, idioms: Idioms) -> CallLines:
    """`output` is a result, or the operand whose gradient is wanted. If it is neither, the first one will do."""
    call = runner.subject.call(case.batch)
    results, written = call["results"], call["written"]
    _, function, operands, keywords = _function(call, runner.unit)
    out, lines = results[0] if results else written[0], list[str]()
    shown = output if output in (*results, *written) else out
    read_result = f"actual = {reading(shown, call)}"
    if case.derivative is None:
        assigned = f"{', '.join(results)} = " if results else ""
        return CallLines([f"{assigned}{function}({', '.join(operands + keywords)})", read_result])
    targets = operands[:1] if runner.unit.api.in_place else written
    if case.derivative == "backward" and idioms.gradient and call["item"] is None and len(targets) < 2 and results:
        arguments = [out if name in targets else name for name in operands] + keywords
        steps = [*(f"{out} = copy({name})" for name in targets), f"{out} = {function}({', '.join(arguments)})"]
        if shown == out and out not in case.operands:
            return _in_idiom(steps, out, case, phase, output, idioms)
    operands = [f"copy({name})" if name in targets else name for name in operands]
    if shown in written and shown not in results and phase == "forward":  # it is the copy that is written to
        operands[call["arguments"].index(shown)] = f"copies.setdefault({shown!r}, copy({shown}))"
        lines, read_result = ["copies = {}"], f"actual = to_numpy(copies[{shown!r}])"
    primals, tangents = ", ".join(case.wrt), ", ".join(f"{name}_tangent" for name in case.wrt)
    tracked = f"lambda {primals}: {function}({', '.join(operands + keywords)})"
    tracked += "" if call["item"] is None else f"[{call['item']}]"
    out = "out" if out in case.operands else out
    read_result = f"actual = to_numpy({out})" if shown in results else read_result
    if case.derivative == "forward_mode":
        read_tangent = f"actual = 0 * to_numpy({out}) if tangent is None else to_numpy(tangent)"
        lines.append(f"{out}, tangent = jvp({tracked}, [{primals}], [{tangents}])")
        return CallLines([*lines, read_result if phase == "forward" else read_tangent])
    if phase == "second_order":
        return CallLines([*lines, f"actual = to_numpy(second_order({tracked}, [{primals}], cotangent, [{tangents}]))"])
    lines.append(f"{out}, pullback = vjp({tracked}, {primals})")
    if phase == "forward":
        return CallLines([*lines, read_result])
    backward = ["pullback(cotangent)"] if case.derivative == "second_backward" else []
    gradients = ", ".join(f"d_{name}" for name in case.wrt)
    backward.append(f"{gradients}{',' if len(case.wrt) == 1 else ''} = pullback(cotangent)")
    return CallLines(lines, [*backward, f"actual = to_numpy(d_{output if output in case.wrt else case.wrt[0]})"])


def _in_idiom(steps: list[str], out: str, case: Case, phase: str, output: str, idioms: Idioms) -> CallLines:
    """A gradient as the framework's users take it. `d_NAME` stands for the expression that reads one."""
    forward = [*(idioms.track.format(x=name) for name in case.wrt), *steps]
    if idioms.record:
        forward = [idioms.record, *(f"    {line}" for line in forward)]
    if phase == "forward":
        return CallLines([*forward, f"actual = to_numpy({out})"])
    backward = [f"out = {out}"] * (out != "out") + [idioms.backward] * bool(idioms.backward)
    return CallLines(forward, [*backward, f"actual = to_numpy(d_{output if output in case.wrt else case.wrt[0]})"])


def _parameters(unit: Unit) -> list[str]:
    for statement in quote(unit.backend.files, [unit.api.call]):
        match ast.parse(statement).body[0]:
            case ast.FunctionDef(name=unit.api.call, args=arguments):
                return [argument.arg for argument in arguments.args + arguments.kwonlyargs]
    return []
