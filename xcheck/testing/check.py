"""`xcheck.check`: a whole campaign on one function."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from xcheck.backends.backend import Backend, resolve
from xcheck.backends.dialect import Dialect, load_dialect
from xcheck.derived.catalogue import find_op
from xcheck.errors import UsageError, unknown
from xcheck.execute.runner import Runner
from xcheck.execute.unit import OwnFunction, Unit
from xcheck.generate.batches import plain_batch
from xcheck.generate.space import FixedData
from xcheck.results.schema import Finding, Result
from xcheck.schedule.campaign import Effort, search_jobs
from xcheck.search.loop import Budget, Search
from xcheck.spec.case import Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.files import blaming
from xcheck.spec.formula_case import load_case, read_case
from xcheck.spec.ops import Op
from xcheck.spec.vocabulary import Size
from xcheck.subject.formula.subject import space_of
from xcheck.testing.context import Context
from xcheck.testing.framework import Framework
from xcheck.testing.function import bound_attributes, name_of, named_attributes, pickled
from xcheck.testing.inline import InlineHost, variables_set
from xcheck.testing.narrowing import CALL, Narrowing, find_api
from xcheck.testing.outcome import Checked, Mismatch, UnitLog, failure_text

_MOST_BUGS = 5  # more than this says only that the function is far from right
_PATIENCE = 0.5
_CASES_PER_BATCH = 6  # a check is short, and in a short search new shapes find more than more values
_LONGEST_REPLAY = 1200


def check(
    function: Callable[..., Any],
    op: str | os.PathLike[str],
    *,
    framework: str | Framework | None = None,
    where: Mapping[str, Any] | None = None,
    without: Iterable[str] = (),
    like: str | None = None,
    allow: Iterable[str] = (),
    outside: str | None = None,
    data: FixedData | None = None,
    in_place: bool | None = None,
    gradients: bool | None = None,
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
    """Hold `function` to the spec of `op`, values and gradients. Returns counts, or raises Mismatch.

    The operands are passed by position, as tensors of `framework`, and exactly the attributes that the function names
    are varied. The manual's page on testing explains each option.
    """
    __tracebackhide__ = True
    if "xcheck_worker" in sys.modules:
        raise UsageError("xcheck.check was called while its worker imported the function. Call it from a test.")
    spec = find_op(op)
    if not isinstance(spec, Op):
        raise UsageError(f"check takes an op that a formula defines. For {spec.name}, use xcheck.strategies.cases.")
    model = find_api(like) if like else None
    if model and (theirs := model[0].op_of(model[1])) != spec:
        raise UsageError(f"{like} is {theirs.name} in the spec, not {spec.name}")
    keywords = named_attributes(function, spec)
    narrowed = {} if where is None else where
    narrowed = {**narrowed, **bound_attributes(function, spec)} if isinstance(narrowed, Mapping) else narrowed
    narrowing = Narrowing(spec, keywords, narrowed, without, model, allow, outside)
    base = _base_dialect(framework or (model[0].name if model else "numpy"), mode)
    dialect = narrowing.dialect(base, name_of(function), **_api_fields(spec, data, in_place, gradients))

    context = current_context()
    path = baseline and os.fspath(baseline)
    config = context.config.overridden(time=seconds, cases=cases, seed=seed, device=device, size=size, baseline=path)
    additions = {CALL: function} | (framework.hooks() if isinstance(framework, Framework) else {})
    (api,) = dialect.apis.values()
    sent = pickled(additions, function) if isolate else None
    own = OwnFunction(keywords, tuple(additions), sent, context.test, _pinned(dialect, narrowed), bool(gradients))
    unit = Unit(_backend(dialect, env or {}), api, "cpu" if config.device == "all" else config.device, mode, own)

    baselines = context.baselines(config, shipped=False)
    (job,) = search_jobs([unit], Effort(config.seed, config.cases, config.time, config.size), baselines)
    job = replace(job, first=context.earlier_failures(unit), most_bugs=_MOST_BUGS)
    if replay is not None:
        job = replace(job, first=(_case_to_replay(replay),), budget=Budget(cases=0))
    log = UnitLog(config.seed, baselines)
    with (
        variables_set({} if isolate else dict(unit.backend.variables)),
        Runner(unit, None if isolate else InlineHost(unit.backend, additions)) as runner,
    ):
        if isolate and mode != "vmap" and (batch := plain_batch(space_of(runner.subject))):
            runner.warm_up(batch)
        Search(job, runner, log).run()
    report = log.report()
    context.keep(unit, report, log.files)
    if failing := log.failing(config.strict):
        raise Mismatch(failure_text(failing, lambda finding: _how_to_replay(finding, config.seed)), failing)
    return _counts(report.results[0], report.findings, replay is not None)


def current_context() -> Context:
    # Looked up, not imported: outside a test run pytest need not be installed.
    state = sys.modules.get("xcheck.testing.pytest_state")
    if state is None or not state.RUNNING:
        return Context()
    from xcheck.testing.pytest_context import TestContext

    return TestContext(state.RUNNING[-1])


def _base_dialect(framework: str | Framework, mode: str) -> Dialect:
    if not isinstance(framework, str | Framework):
        raise UsageError(f"framework must be a name or an xcheck.Framework, not {framework!r}")
    dialect = load_dialect(framework if isinstance(framework, str) else "numpy")
    if mode not in dialect.file.pace:
        raise unknown(f"mode for {dialect.name}", mode, dialect.file.pace)
    paces = {name: msgspec.structs.replace(pace, all_probes=False) for name, pace in dialect.file.pace.items()}
    if paces["eager"].patience <= 1:  # a dialect asks for more only where even an eager call compiles
        most = max(_CASES_PER_BATCH, paces["eager"].min_cases_per_batch)
        paces["eager"] = msgspec.structs.replace(paces["eager"], patience=_PATIENCE, max_cases_per_batch=most)
    views = dialect.file.views if isinstance(framework, str) else []
    name = framework if isinstance(framework, str) else "custom"
    return replace(dialect, name=name, file=msgspec.structs.replace(dialect.file, pace=paces, views=views))


def _api_fields(op: Op, data: FixedData | None, in_place: bool | None, gradients: bool | None) -> dict[str, Any]:
    if not op.scatters and (data is not None or in_place):
        raise UsageError(f"data= and in_place= are for scatters, and {op.name} is a gather")
    with blaming("data"):
        fields: dict[str, Any] = {} if data is None else {"data": msgspec.convert(data, FixedData)}
    fields["gradients"] = None if gradients or gradients is None else []
    return fields | ({} if in_place is None else {"in_place": in_place})


def _pinned(dialect: Dialect, where: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """What `where` holds at one value. Tests that differ in this alone must not share their known findings."""
    (api,) = dialect.apis.values()
    variants = dialect.variants_of(api)
    values: dict[str, Iterable[object]] = {name: {variant[name] for variant in variants} for name in variants[0]}
    values |= {"dtype": dialect.file.dtypes, "index_dtype": dialect.file.index_dtypes}
    values |= {"rank": api.ranks, "index_rank": api.index_ranks or ()}
    listed = {name: list(values[name]) for name in sorted(where)}
    return tuple((name, str(own[0])) for name, own in listed.items() if len(own) == 1)


def _backend(dialect: Dialect, env: Mapping[str, str]) -> Backend:
    """The function runs in this interpreter, wherever else its framework may be installed."""
    backend = resolve(f"{'numpy' if dialect.name == 'custom' else dialect.name}={sys.executable}")
    variables = tuple(sorted((str(name), str(value)) for name, value in env.items()))
    sys_path = tuple(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
    return replace(backend, label=dialect.name, dialect=dialect, variables=variables, sys_path=sys_path)


def _case_to_replay(replay: str | os.PathLike[str]) -> Case:
    if not (isinstance(replay, str) and replay.lstrip().startswith("{")):
        return read_case(Path(replay))
    with blaming("replay"):
        return load_case(msgspec.json.decode(replay, type=StoredCase), Path.cwd())


def _how_to_replay(finding: Finding, seed: int) -> str:
    case = msgspec.json.encode(finding.case).decode()
    inline = finding.victim is None and finding.confirmed and len(case) <= _LONGEST_REPLAY
    lines = [f"To run only this case, add: replay={case!r}" if inline else f"To find it again, pass seed={seed}."]
    if finding.kind not in ("crash", "hang"):
        lines.append("For a debugger, add: isolate=False")
    if finding.kind == "gradient" and finding.symptom == "error" and not finding.trigger:
        lines.append("If the function is not meant to be differentiable, add: gradients=False")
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
