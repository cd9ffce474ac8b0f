"""One backend as the target of a port: finding the APIs that can make a call, and making it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xcheck.backends.process import Death, Host
from xcheck.backends.requests import outputs_of
from xcheck.derived.any_case import out_shape_of
from xcheck.derived.restate import formula_restatements
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.generate.adapt import adapted
from xcheck.generate.features import measure
from xcheck.generate.restate import Restatement
from xcheck.generate.space import Space
from xcheck.porting.changes import changed_calls, without_padding
from xcheck.results.baseline import Entry, shipped_baselines
from xcheck.spec.case import Case
from xcheck.spec.dtypes import Array
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.probe import NEGATIVE
from xcheck.subject.derived.subject import DerivedSubject
from xcheck.subject.failure import Failure
from xcheck.subject.formula.subject import FormulaSubject
from xcheck.subject.program.subject import ProgramSubject
from xcheck.triage.known import KnownBugs

_TIME_FACTOR = 8  # a user's call is run once, so it may take its time


@dataclass
class Attempt:
    """What one API did with a call."""

    api: str
    how: str  # the call was restated
    outputs: dict[str, Array] = field(default_factory=dict)  # "out" and the operands' gradients, as the call has them
    error: str = ""
    failed_in: str = ""  # the pass
    died: bool = False
    unspecified: bool = False
    mutated: str = ""
    known: Entry | None = None  # the bug that it ran into
    nearby: Entry | None = None  # or one that the call could run into: a race does not show every time


class _Fit(NamedTuple):
    """An API that can make a call."""

    runner: Runner
    case: Case  # in its own attributes
    restatement: Restatement | None = None


class PortTarget:
    def __init__(self, units: list[Unit]) -> None:
        """The units share a backend, a device and a mode."""
        first = units[0]
        self.backend, self.device, self.mode = first.backend, first.device, first.mode
        self.host = Host(self.backend)
        self.version: str = self.host.info["version"]
        self.runners = [Runner(unit, self.host) for unit in units if unit.api.applies(self.version, self.device)]
        for runner in self.runners:
            runner.subject.learn({NEGATIVE: "wraps"})  # so that a gradient which does not wrap counts as a bug

    def close(self) -> None:
        self.host.close()

    def attempt(self, case: Case, api: str) -> Attempt | None:
        """Make the call with `api` if this backend has it, and else with the API that comes nearest."""
        runners = [one for one in self.runners if one.unit.api.name == api] or self.runners
        fitting = self._nearest(case, runners)
        return self._run(min(fitting, key=lambda fit: _distance(fit, case, api)), case) if fitting else None

    def attempts(self, case: Case) -> Iterator[Attempt]:
        """Make the call with each API that needs the least restating. Other overloads of an API stand back."""
        fitting = self._nearest(case, self.runners)
        names = {fit.runner.unit.api.name for fit in fitting}
        return (self._run(fit, case) for fit in fitting if fit.runner.unit.api.like not in names)

    def stand_in_for(self, case: Case) -> Attempt | None:
        """If no API can make the call: the one that makes it with the least change, which `how` then names."""
        spaces = [one.subject.space for one in self.runners if isinstance(one.subject, FormulaSubject)]
        for change, changed in changed_calls(case, spaces):
            if attempt := self.attempt(changed, api=""):
                return replace(attempt, how=", ".join(filter(None, [attempt.how, change])))
        return None

    def _nearest(self, case: Case, runners: list[Runner]) -> list[_Fit]:
        """It is worth restating a call further to have its gradient compared."""
        wants_gradient, nearest = bool(case.wrt) and "vjp" in self.host.info["hooks"], list[_Fit]()
        for fitting in _fitting(case, runners):
            if not wants_gradient or any(fit.case.wrt for fit in fitting):
                return fitting
            nearest = nearest or fitting
        return nearest

    def _run(self, fit: _Fit, original: Case) -> Attempt:
        runner, case, restatement = fit
        features = runner.features_of(case)
        ruling = runner.rule_on(case, features)
        how = restatement.how if restatement else ""
        attempt = Attempt(runner.unit.api.name, how, unspecified=ruling.status in ("unspecified", "invalid", "not_run"))
        shapes = original.shapes | {"out": out_shape_of(original) or ()} if how else {}
        reply = runner.send(case.batch, _TIME_FACTOR)
        failure: Failure | None = None
        if isinstance(reply, Death):
            attempt.error, attempt.died = reply.detail, True
            if ruling.status != "not_run":  # this tells the pass that it dies in
                failure = runner.run(case.batch, ruling, _TIME_FACTOR).failures.get(0)
        else:
            (group,) = reply
            for key, stack in outputs_of(group).items():
                phase, _, name = key.partition("/")
                if phase == "backward" and case.program.text:  # an operand may be a result too
                    name = f"d/{name}"
                if phase in ("forward", "backward"):
                    array = stack[0, ...]
                    attempt.outputs[name] = (
                        restatement.restored(name, array, shapes[name]) if restatement and how else array
                    )
            if group["error"]:
                attempt.failed_in, kind, text = group["error"]
                attempt.error = f"{kind}: {' '.join(text.split())}"
            attempt.mutated = ", ".join(group["mutated"])
            if ruling.status != "not_run":
                failure = runner.judge.verdict_on(case.batch, reply, ruling).failures.get(0)
        runner.restart_worker()  # an unspecified input, or a bug, may have damaged the process
        known = KnownBugs(runner, shipped_baselines([runner.unit.backend.dialect]))
        if failure is None:
            attempt.nearby = known.entry_near(features)
        else:
            attempt.known = known.entry_for_case(case, failure)
        return attempt


def _fitting(case: Case, runners: list[Runner]) -> Iterator[list[_Fit]]:
    """For each form of the call that some API takes, those APIs. The call as it stands comes first."""
    for fits in _candidates(case, runners):
        if fitting := [fit for fit in fits if fit.runner.subject.expresses(fit.runner.features_of(fit.case))]:
            yield fitting


def _candidates(case: Case, runners: list[Runner]) -> Iterator[list[_Fit]]:
    if case.program.text:
        programs = [one for one in runners if isinstance(one.subject, ProgramSubject)]
        for form in (case, case.forward_only()):
            yield [_Fit(runner, own) for runner in programs if (own := runner.subject.adopt(form))]
        return
    derived = [(one, one.subject.respelled(case)) for one in runners if isinstance(one.subject, DerivedSubject)]
    yield [_Fit(runner, own) for runner, own in derived if own]
    spaces = {one: one.subject.space for one in runners if isinstance(one.subject, FormulaSubject)}
    unpadded = without_padding(case)
    for restatement in formula_restatements(unpadded or case):
        if unpadded:
            restatement = replace(restatement, how=f"{restatement.how}, which has no padding_idx")
        for alike in _in_equal_modes(restatement.case):
            owns = [(runner, _in_own_attributes(alike, space)) for runner, space in spaces.items()]
            yield [_Fit(runner, own, restatement) for runner, own in owns if own]


def _in_own_attributes(case: FormulaCase, space: Space) -> FormulaCase | None:
    """Shapes that do not fit are passed as they are, whichever fits the API has."""
    if case.is_valid:
        return adapted(case, space)
    if case.op != space.op:
        return None
    fits = ({name: one[name] for name in ("index_fit", "updates_fit") if name in case.attrs} for one in space.variants)
    relabelled = (case.changed(attrs=case.attrs | own) for own in fits)
    return next((own for one in relabelled if (own := adapted(one, space))), None)


def _in_equal_modes(case: FormulaCase) -> Iterator[FormulaCase]:
    """Within [-n, n), "raise" and "fill" are one mode, and some frameworks have only the second."""
    yield case
    if case.attrs["mode"] == "raise" and "outside_index" not in measure(case.batch)[0]:
        yield case.changed(attrs=case.attrs | {"mode": "fill"})


def _distance(fit: _Fit, case: Case, api: str) -> tuple[bool, ...]:
    own = fit.runner.unit.api
    return (
        fit.case.wrt != case.wrt,
        fit.case.attrs.get("mode", "raise") != case.attrs.get("mode", "raise"),
        own.dtypes is not None and case.dtype.name not in own.dtypes,
        own.name.rpartition(".")[2] != api.rpartition(".")[2],
        own.like is not None,
    )
