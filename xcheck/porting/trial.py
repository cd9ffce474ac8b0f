"""What `xcheck try` does: one case, or each call site of a recording, on several backends."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from xcheck.derived.any_case import NO_ANSWER, answer, features_of, load_case, op_name, out_shape_of, read_case
from xcheck.errors import UsageError
from xcheck.execute.selection import Selection, select_units
from xcheck.execute.unit import Unit
from xcheck.porting.agreement import WORDS, Agreement, Outputs, agreement_of, no_api, shown, warnings_for
from xcheck.porting.program_trial import program_agreement, right_outputs
from xcheck.porting.recording import Recording, Site, case_path
from xcheck.porting.target import Attempt, PortTarget
from xcheck.programs.parsing import load_case as load_program
from xcheck.programs.program import PROGRAM_OP
from xcheck.results.events import Listener
from xcheck.spec.case import COTANGENT, OPERANDS, Case
from xcheck.spec.casefile import Operand, StoredCase
from xcheck.spec.files import blaming, read_json

FORMAT = 1
_SPEC = "the spec"


class CaseTrial(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    case: StoredCase
    expected: dict[str, Operand]
    error: str  # that the spec gives instead
    warnings: list[str]
    verdicts: list[Agreement]  # a backend has one for each API that takes the case


class SiteTrial(msgspec.Struct, kw_only=True):
    site: Site
    case: StoredCase  # its first, to show what the call is
    warnings: list[str]
    verdicts: list[Agreement]  # for each backend, the worst over the site's cases


class RecordingTrial(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    recording: Recording
    source: str  # the release that the backends were held against
    backends: list[str]
    without_gradients: list[str]
    sites: list[SiteTrial]


def try_case(path: Path, selection: Selection, emit: Listener) -> CaseTrial:
    if (stored := read_json(path, StoredCase)).op == PROGRAM_OP.name:
        return _try_program(stored, path, selection, emit)
    with blaming(path):
        case = load_case(stored, path.parent)
    case = _with_gradients(case)
    expected: Outputs | None
    with blaming(path):
        try:
            expected, error = answer(case), ""
        except NO_ANSWER as reason:
            expected, error = None, str(reason)
    verdicts = []
    for units in _by_target(selection, emit):
        with closing(PortTarget(units)) as target:
            own = [_verdict(one, target, case, expected, _SPEC) for one in target.attempts(case)]
            verdicts += own or [_verdict(None, target, case, expected, _SPEC)]
    return CaseTrial(
        case=_outline(case),
        expected={name: shown(array) for name, array in (expected or {}).items()},
        error=error,
        warnings=warnings_for(case),
        verdicts=verdicts,
    )


def _try_program(stored: StoredCase, path: Path, selection: Selection, emit: Listener) -> CaseTrial:
    """It is differentiated only if it has a cotangent, since a compiler makes other code for that."""
    with blaming(path):
        expected = right_outputs(case := load_program(stored, path.parent))
    verdicts = []
    for units in _by_target(selection, emit):
        with closing(PortTarget(units)) as target:
            verdicts.append(program_agreement(target, case, _title(target), _SPEC))
    shown_expected = {name: shown(array) for name, array in expected.items()}
    return CaseTrial(case=_outline(case), expected=shown_expected, error="", warnings=[], verdicts=verdicts)


def try_recording(
    folder: Path, recording: Recording, selection: Selection, emit: Listener, on_site: Callable[[Site], None]
) -> RecordingTrial:
    if not recording.sites:
        omitted = "".join(f"\n  {one.origin}: {one.call} was left out: {one.reason}" for one in recording.left_out[:10])
        raise UsageError(f"{folder} has no recorded call to try.{omitted}")
    groups = _by_target(selection, emit)
    (own,) = _by_target(Selection([recording.framework]), emit)
    others = [units for units in groups if units != own] or groups
    with _started([own, *(groups if selection.backends else others)]) as (source, *targets):
        sites = []
        for site in recording.sites:
            on_site(site)
            sites.append(_try_site(folder, site, source, targets))
    return RecordingTrial(
        recording=recording,
        source=_title(source),
        backends=[_title(target) for target in targets],
        without_gradients=[_title(target) for target in targets if "vjp" not in target.host.info["hooks"]],
        sites=sites,
    )


def _try_site(folder: Path, site: Site, source: PortTarget, targets: list[PortTarget]) -> SiteTrial:
    outlines: list[StoredCase] = []
    warnings: list[str] = []
    columns: list[list[Agreement]] = [[] for _ in targets]
    for stem in site.cases:
        case = read_case(case_path(folder, stem))
        outlines.append(_outline(case))
        warnings += warnings_for(case)
        own, name = source.attempt(case, site.api), source.backend.name
        if own is None or own.error:  # the call was made on another device, or in another release
            with blaming(case_path(folder, stem)):
                expected = answer(case)
            warnings.append(f"{name} cannot make this call here, so it is held against the spec")
            name = _SPEC
        else:
            expected = own.outputs
        for column, target in zip(columns, targets, strict=True):
            verdict = _verdict(target.attempt(case, site.api), target, case, expected, name)
            column.append(msgspec.structs.replace(verdict, case=stem, outputs={}))
    worst = [min(column, key=lambda one: (WORDS.index(one.word), not one.details)) for column in columns]
    return SiteTrial(site=site, case=outlines[0], warnings=list(dict.fromkeys(warnings)), verdicts=worst)


def _verdict(
    attempt: Attempt | None, target: PortTarget, case: Case, expected: Outputs | None, source: str
) -> Agreement:
    if attempt is None:
        return no_api(target.stand_in_for(case), case, _title(target), expected, source)
    return agreement_of(attempt, case, _title(target), expected, source)


def _with_gradients(case: Case) -> Case:
    """With one backward pass, whichever derivative a finding's case was about."""
    if not case.dtype.inexact or (out_shape := out_shape_of(case)) is None:
        return case.forward_only()
    if case.attrs.get("access") == "iadd" and "duplicate_index" in features_of(case):  # no gradient is the right one
        return case.forward_only()
    cotangent = np.ones(out_shape, case.data.dtype) if case.cotangent is None else case.cotangent
    values = ["data"] if case.attrs.get("access") == "fill" else case.program.having("values")
    return replace(case.with_operands({COTANGENT: cotangent}), derivative="backward", wrt=case.wrt or tuple(values))


def _outline(case: Case) -> StoredCase:
    operands = {name: shown(array) for name, array in case.operands.items()}
    usual: dict[str, Any] = {name: operands.pop(name) for name in OPERANDS if name in operands}
    name = PROGRAM_OP.name if case.program.text else op_name(case)
    return StoredCase(name, case.attrs, **usual, others=operands, views=case.views, program=case.program.text)


def _by_target(selection: Selection, emit: Listener) -> list[list[Unit]]:
    groups: dict[object, list[Unit]] = {}
    for unit in select_units(selection, emit):
        groups.setdefault((unit.backend, unit.device, unit.mode), []).append(unit)
    return list(groups.values())


@contextmanager
def _started(groups: list[list[Unit]]) -> Iterator[list[PortTarget]]:
    with ExitStack() as cleanup:
        yield [cleanup.enter_context(closing(PortTarget(units))) for units in groups]


def _title(target: PortTarget) -> str:
    unusual = [value for value in (target.device, target.mode) if value not in ("cpu", "eager")]
    return " ".join([target.backend.name, target.version.partition("+")[0], *unusual])
