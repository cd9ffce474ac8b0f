"""Running a stored finding's case again. Nothing that a report holds is run as code, its scripts least of all."""

from pathlib import Path

from xcheck.backends.backend import Backend, resolve
from xcheck.errors import UsageError
from xcheck.execute.probing import learn_index_behaviours
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.results.schema import Finding
from xcheck.spec.files import blaming
from xcheck.subject.failure import Failure
from xcheck.triage.confirm import Triage
from xcheck.triage.finding import describe


def backend_of(finding: Finding) -> Backend:
    """The release that the run asked for, else the one at hand. An interpreter named in a report is never started."""
    label = finding.label if finding.label.startswith(f"{finding.backend}@") else finding.backend
    if "=" in label:
        raise UsageError(f"finding {finding.id} has the backend {label!r}, which is not a name")
    return resolve(label, finding.device)


def replay(finding: Finding, folder: Path, backend: Backend) -> Finding | None:
    """The finding as `backend` shows it now, or None if its case passes. Raises UsageError if it cannot be run."""
    api = backend.dialect.apis.get(finding.api)
    mode = next((mode for mode in backend.dialect.file.pace if mode == finding.mode), None)
    if api is None or mode is None:
        raise UsageError(
            f"{backend.name} has no {finding.mode} API {finding.api}. If a test found this, run that test."
        )
    with Runner(Unit(backend, api, finding.device, mode)) as runner:
        if not api.applies(runner.version, finding.device):
            raise UsageError(f"{finding.api} needs {backend.name}{api.versions}")
        with blaming(f"finding {finding.id}"):
            case = runner.subject.load(finding.case, folder)
            victim = finding.victim and runner.subject.load(finding.victim, folder)
        if finding.op != runner.unit.op_name or not runner.subject.admits(case):
            raise UsageError(f"{finding.api} of {backend.name} {runner.version} cannot take the case of {finding.id}")
        learn_index_behaviours(runner, case)
        if runner.rule_on(case).status == "not_run":
            raise UsageError(f"{backend.name} {runner.version} promises nothing for the case of {finding.id}")
        triage = Triage(runner, Failure(finding.phase, finding.symptom, finding.kind, lethal=bool(victim)))
        diagnosis = triage.confirm_pair(case, victim) if victim else triage.confirm(case, any_failure=True)
        if diagnosis is None:
            return None
        fresh, _ = describe(diagnosis, runner)
    fresh.id, fresh.trigger, fresh.when, fresh.case = finding.id, finding.trigger, finding.when, finding.case
    fresh.known, fresh.reason, fresh.link = finding.known, finding.reason, finding.link
    fresh.reproducer = finding.reproducer
    return fresh
