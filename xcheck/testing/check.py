"""`xcheck.check`: a whole campaign on one function."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from xcheck.config import Config
from xcheck.errors import UsageError
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.generate.space import FixedData
from xcheck.kernels.operands import Operand
from xcheck.results.schema import Finding, Result
from xcheck.schedule.campaign import Effort, search_jobs
from xcheck.search.loop import Budget, Search
from xcheck.search.steering import Steering
from xcheck.spec.case import Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.files import blaming, read_json
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Size
from xcheck.testing.by_op import unit_for_op
from xcheck.testing.by_reference import unit_for_reference
from xcheck.testing.context import Context
from xcheck.testing.framework import Framework
from xcheck.testing.hosting import Hosting
from xcheck.testing.inline import variables_set
from xcheck.testing.narrowing import Limits
from xcheck.testing.origin import origin_text
from xcheck.testing.outcome import Checked, Mismatch, UnitLog, failure_text
from xcheck.testing.progress import Progress

_MOST_BUGS = 5  # more than this says only that the function is far from right
_LONGEST_REPLAY = 1200
_LEAST_SHARE = 0.7  # of `seconds`, that the search gets however long the start took
_PATH = (str, os.PathLike, type(None))
_TYPES: dict[str, tuple[Any, str]] = {
    "function": (Callable, "a function"),
    "reference": (Callable | None, "a function"),
    "op": (_PATH, "a name or a path"),
    "framework": (str | Framework | None, "a name or an xcheck.Framework"),
    "gradients": (bool | list | tuple | None, "True, False or a list of operands"),
    **dict.fromkeys(["where", "env", "operands", "shapes", "sizes"], (Mapping | None, "a dict")),
    **dict.fromkeys(["like", "outside", "negative", "mode"], (str | None, "a string")),
    **dict.fromkeys(["baseline", "replay"], (_PATH, "a path")),
}


def check(
    function: Callable[..., Any],
    op: str | os.PathLike[str] | None = None,
    *,
    reference: Callable[..., Any] | None = None,
    operands: Mapping[str, Operand] | None = None,
    shapes: Mapping[str, str] | None = None,
    sizes: Mapping[str, int | Iterable[int]] | None = None,
    framework: str | Framework | None = None,
    where: Mapping[str, Any] | None = None,
    without: Iterable[str] = (),
    requires: Iterable[str] = (),
    like: str | None = None,
    allow: Iterable[str] = (),
    negative: str | None = None,
    outside: str | None = None,
    data: FixedData | None = None,
    in_place: bool | None = None,
    gradients: bool | list[str] | None = None,
    device: str | None = None,
    mode: Literal["eager", "compiled", "vmap"] = "eager",
    env: Mapping[str, str] | None = None,
    baseline: str | os.PathLike[str] | None = None,
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    size: Size | None = None,
    replay: str | os.PathLike[str] | None = None,
    isolate: bool = True,
) -> Checked:
    """Hold `function` to the spec of `op`, or to a `reference` function. Returns counts, or raises Mismatch.

    The operands are passed by position, as tensors of `framework`. The manual's pages on testing and on kernels explain
    each option.
    """
    __tracebackhide__ = True
    given, start = dict(locals()), time.perf_counter()
    if "xcheck_worker" in sys.modules:
        raise UsageError("xcheck.check was called while its worker imported the function. Call it from a test.")
    _check_arguments(given)
    context = current_context()
    path = baseline and os.fspath(baseline)
    config = context.config.overridden(time=seconds, cases=cases, seed=seed, device=device, size=size, baseline=path)
    if config.size == "huge" and gradients:
        raise UsageError("size='huge' checks no gradients, which would be as large as the operand")
    hosting = Hosting(
        framework, "cpu" if config.device == "all" else config.device, mode, env or {}, isolate, context.test
    )
    limits = Limits(where or {}, without, requires, sizes or {}, gradients)
    with ExitStack() as stack:
        stack.enter_context(variables_set({} if isolate else dict(hosting.variables)))
        if reference is not None:
            unit = stack.enter_context(unit_for_reference(function, reference, operands, limits, hosting))
        else:
            options = {name: given[name] for name in _ONLY_WITH_AN_OP}
            unit = unit_for_op(function, os.fspath(op or ""), limits, hosting, **options)
        runner = stack.enter_context(Runner(unit, hosting.host(unit, function)))
        return _search(unit, runner, context, config, replay, start, isolate)


_ONLY_WITH_AN_OP = ("shapes", "like", "allow", "negative", "outside", "data", "in_place")


def _check_arguments(given: dict[str, Any]) -> None:
    for name, (kind, words) in _TYPES.items():
        if not isinstance(given[name], kind):
            raise UsageError(f"{name}: {given[name]!r:.80} is not {words}")
    if (given["op"] is None) == (given["reference"] is None):
        raise UsageError("check needs either an op, such as 'take', or reference= with operands=")
    if given["reference"] is None and given["operands"] is not None:
        raise UsageError("operands= goes with a reference. With an op, name the axes with shapes=.")
    for name in _ONLY_WITH_AN_OP if given["op"] is None else ():
        if given[name] is not None and given[name] != ():
            raise UsageError(f"{name}= goes with an op. With a reference, operands= and the reference itself say that.")


def _search(
    unit: Unit, runner: Runner, context: Context, config: Config, replay: Any, start: float, isolate: bool
) -> Checked:
    __tracebackhide__ = True
    if config.size == "huge" and not runner.subject.has_huge_cases:
        raise UsageError("size='huge' needs values with an axis that only indices address, and that sizes= leaves free")
    baselines = context.baselines(config, shipped=False)
    (job,) = search_jobs([unit], Effort(config.seed, config.cases, config.time, config.size), baselines)
    job = replace(job, first=context.earlier_failures(unit, runner.subject), most_bugs=_MOST_BUGS)
    if replay is not None:
        job = replace(job, first=(_case_to_replay(replay, runner),), budget=Budget(cases=0))
    log = UnitLog(config.seed, baselines)
    if isolate and (draw := runner.subject.stream("all", Rng(), Steering(Rng())).plain(frozenset())):
        runner.warm_up(draw.batch)
    if seconds := job.budget.seconds:
        now = time.perf_counter()
        left = max(start + seconds - now, _LEAST_SHARE * seconds)
        job = replace(job, budget=Budget(seconds=left), deadline=now + left)
    Search(job, runner, Progress(log, context.show, config.time)).run()
    report = log.report()
    context.keep(unit, report, log.files)
    if failing := log.failing(config.strict):

        def advice(finding: Finding) -> str:
            origin = origin_text(finding, runner) if isolate else ""
            return f"{origin}\n{_how_to_replay(finding, config.seed)}".strip()

        raise Mismatch(failure_text(failing, advice), failing)
    return _counts(report.results[0], report.findings, replay is not None)


def current_context() -> Context:
    # Looked up, not imported: outside a test run pytest need not be installed.
    state = sys.modules.get("xcheck.testing.pytest_state")
    if state is None or not state.RUNNING:
        return Context()
    from xcheck.testing.pytest_context import TestContext

    return TestContext(state.RUNNING[-1])


def _case_to_replay(replay: str | os.PathLike[str], runner: Runner) -> Case:
    if is_text := isinstance(replay, str) and replay.lstrip().startswith("{"):
        with blaming("replay"):
            stored = msgspec.json.decode(str(replay), type=StoredCase)
    else:
        stored = read_json(Path(replay), StoredCase)
    with blaming("replay" if is_text else replay):
        if Path(stored.op).stem != runner.unit.op_name:
            raise UsageError(f"it is a case of {stored.op}, not of {runner.unit.op_name}")
        return runner.subject.load(stored, Path.cwd() if is_text else Path(replay).parent)


def _how_to_replay(finding: Finding, seed: int) -> str:
    case = msgspec.json.encode(finding.case).decode()
    inline = finding.victim is None and finding.confirmed and len(case) <= _LONGEST_REPLAY
    lines = [f"To run only this case, add: replay={case!r}" if inline else f"To find it again, pass seed={seed}."]
    if finding.kind not in ("crash", "hang"):
        lines.append("For a debugger, add: isolate=False")
    if finding.kind == "gradient" and finding.symptom == "error" and not finding.trigger:
        lines.append("If the function is not meant to be differentiable, add: gradients=False")
    if "view" in finding.features and finding.symptom == "error":
        lines.append('If the function takes only contiguous operands, add: without=["view"]')
    return "\n".join(lines)


def _counts(result: Result, known: list[Finding], replayed: bool) -> Checked:
    if not result.cases:
        refusals = f" It refused, or could not be given: {'; '.join(result.refused)}." if result.refused else ""
        cause = "the options exclude the case to replay" if replayed else "where= and without= leave no case that runs"
        raise UsageError(
            f"nothing was checked for {result.api}: {cause}.{refusals} {result.shortfall.capitalize()}".strip()
        )
    if result.shortfall:
        raise UsageError(f"too little was checked for {result.api} to pass: {result.shortfall}")
    return Checked(
        result.cases, result.gradients, result.seconds, result.features, result.unreached, result.refused, known
    )
