"""A standalone script for a finding. It exits 1 while the bug is there, and 0 once any right answer comes."""

import ast
import base64
import re
import sys
from itertools import product
from pathlib import Path

from xcheck.backends.dialect import Idioms
from xcheck.backends.process import Death
from xcheck.errors import printable
from xcheck.execute.runner import FIRST_CALL_SECONDS, Runner
from xcheck.execute.unit import Unit
from xcheck.reproduce.calls import call_lines, set_up_lines
from xcheck.reproduce.checks import call_and_check
from xcheck.reproduce.guards import Guard, guards_for, loop
from xcheck.reproduce.inlining import inlined
from xcheck.reproduce.source import quote, statements_of
from xcheck.results.schema import Finding
from xcheck.results.wording import headline
from xcheck.spec.case import Case
from xcheck.spec.dtypes import DTYPE_OF
from xcheck.triage.confirm import REPEATS
from xcheck.triage.diagnosis import Diagnosis
from xcheck.worker import memory
from xcheck.worker.messages import ScriptRequest
from xcheck.worker.wire import NARROW

_MODULES = ("base64", "ctypes", "faulthandler", "multiprocessing", "signal", "sys", "zlib")
_SECONDS_OF_A_HANG, _SECONDS_OF_A_LOOP = 1, 5
NOT_SHOWN = "This script did not show the fault when xcheck ran it. The fault may need luck or earlier calls."


def reproducer(diagnosis: Diagnosis, finding: Finding, runner: Runner) -> str:
    """The plainest script that shows the fault when it is run."""
    unit, case = runner.unit, diagnosis.victim or diagnosis.case
    stage = f" The first stage that gets it wrong: {finding.stage}." if finding.stage else ""
    release = f"{finding.backend} {finding.version}".strip()
    title = f"{release}, {finding.api}: {headline(finding)} with {finding.when}.{stage}"
    can_run = diagnosis.confirmed and (unit.own is None or unit.own.pickled is not None)
    styles = [False] if unit.has_own_conversions else [True, False] if can_run else [True]
    guards = guards_for(diagnosis, runner)
    comments = [title]
    for guard, is_idiomatic in product(guards if can_run else guards[-1:], styles):
        lines = guard.repeated(_lines(diagnosis, runner, is_idiomatic))
        if not can_run or _shows(f"{_preamble(lines, case, unit)}\n{lines}", guard, diagnosis, runner):
            break
    else:
        comments.append(NOT_SHOWN)
    lines = guard.around(lines)
    header = "".join(f"# {printable(line)}\n" for line in comments)
    return f"{header}{guard.opening}{_preamble(lines, case, unit)}\n\n{lines}\n"


def _lines(diagnosis: Diagnosis, runner: Runner, is_idiomatic: bool) -> str:
    """In the framework's own idiom, or else through the adapter's functions, just as the worker ran the case."""
    unit, case = runner.unit, diagnosis.victim or diagnosis.case
    idioms = unit.backend.dialect.file.script if is_idiomatic else Idioms()

    def text(lines: list[str], own: Case) -> str:
        return _tidied("\n".join(lines), own, unit) if is_idiomatic else "\n".join(lines)

    checked = set_up_lines(case, runner, idioms, diagnosis.strays) + call_and_check(diagnosis, case, runner, idioms)
    if diagnosis.victim is None:
        return text(checked, case)
    first = diagnosis.case
    forward, backward = call_lines(first, runner, first.derivative or "forward", "", idioms)
    damage = loop(REPEATS, text(set_up_lines(first, runner, idioms) + forward + backward, first))
    return f"# This call does the damage.\n{damage}\n# This one shows it.\n{text(checked, case)}"


def _tidied(lines: str, case: Case, unit: Unit) -> str:
    idioms = unit.backend.dialect.file.script
    own = unit.own.names if unit.own else ()
    definitions = [one for one in statements_of(unit.backend.files) if getattr(one, "name", "") not in own]
    is_narrow = any(DTYPE_OF[array.dtype].name in NARROW for array in case.operands.values())
    if idioms.to_numpy and not (is_narrow or case.attrs.get("sparse") or case.huge):
        definitions += ast.parse(f"def to_numpy(x): return {idioms.to_numpy.format(x='x')}").body
    is_tracked = idioms.gradient and "pullback" not in lines
    gradients = {f"d_{name}": idioms.gradient.format(x=name) for name in case.wrt if is_tracked}
    return inlined(lines, definitions, gradients)


def _shows(script: str, guard: Guard, diagnosis: Diagnosis, runner: Runner) -> bool:
    """Whether it fails as the case did. It runs in a fresh worker, which saves importing the framework again."""
    failure, worker = diagnosis.failure, runner.host.worker(runner.unit.target)
    is_hang = failure.symptom == "hang"
    seconds = _SECONDS_OF_A_HANG if is_hang else _SECONDS_OF_A_LOOP if guard.calls > 1 else FIRST_CALL_SECONDS
    try:
        request = ScriptRequest(job="script", text=script, poison=guard.poisons_memory)
        outcome = worker.ask(request, seconds + runner.patience * (runner.unit.mode != "eager" or not is_hang))
    finally:
        worker.retire()
    if isinstance(outcome, Death):
        return outcome.hung == is_hang and (failure.lethal or diagnosis.unstable)
    if failure.symptom in ("error", "refused_dtype"):
        return outcome == failure.message.partition(":")[0]
    if failure.symptom == "missing":  # None has no values to read
        return outcome in ("AttributeError", "TypeError", "ValueError")
    return outcome == "AssertionError"


def _preamble(text: str, case: Case, unit: Unit) -> str:
    """The imports and the functions that `text` needs."""
    names = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
    used = {node.id for node in names} - {node.id for node in names if isinstance(node.ctx, ast.Store)}
    used -= set(case.operands)
    statements = [f"import {name}" for name in _MODULES if name in used] + ["import numpy as np"] * ("np" in used)
    statements += quote(unit.backend.files, used)
    statements += quote((Path(memory.__file__),), used) if used & {"Guarded", "Spread"} else []
    statements += [f"import {name}" for name in unit.backend.imports]
    statements += _own_function(unit)
    spaced = [f"\n{block}\n" if re.match(r"def |class |@", block) else block for block in dict.fromkeys(statements)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(spaced)).rstrip()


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
