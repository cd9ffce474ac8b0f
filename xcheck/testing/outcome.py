"""What a check returns or raises."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from xcheck.errors import printable
from xcheck.report.finding_text import finding_text, finding_title
from xcheck.results.baseline import Baseline
from xcheck.results.builder import ReportBuilder, new_report
from xcheck.results.events import Event, Found
from xcheck.results.schema import Finding, Report
from xcheck.spec.casefile import Operand, StoredCase, to_lists
from xcheck.spec.dtypes import Array

Holder = TypeVar("Holder", Finding, StoredCase)


class Mismatch(AssertionError):
    """A function departs from the spec, or from its reference. `findings` says how, one for each cause."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


@dataclass(frozen=True)
class Checked:
    """The counts of a check that passed."""

    cases: int
    gradients: int  # of those cases, how many had a derivative checked
    seconds: float
    features: dict[str, int] = field(repr=False)
    unreached: list[str] = field(repr=False)
    refused: dict[str, int] = field(repr=False)
    known: list[Finding] = field(repr=False)  # that the baseline accepts


class UnitLog:
    """A listener that keeps all of one unit's search."""

    def __init__(self, seed: int, baselines: list[Baseline]) -> None:
        self.builder = ReportBuilder(new_report(seed, {}), baselines)
        self.files: dict[str, Array] = {}

    def __call__(self, event: Event) -> None:
        self.builder(event)
        if isinstance(event, Found):
            self.files |= event.files

    def report(self) -> Report:
        return self.builder.report(complete=True)

    def failing(self, strict: bool) -> list[Finding]:
        """The findings that fail a test. They hold their large arrays, since there may be no folder for those."""
        return [self._whole(finding) for finding in self.report().findings if strict or not finding.known]

    def _whole(self, holder: Holder) -> Holder:
        changes: dict[str, object] = {}
        for name, value in msgspec.structs.asdict(holder).items():
            if isinstance(value, StoredCase):
                changes[name] = self._whole(value)
            elif isinstance(value, Operand):
                changes[name] = self._listed(value)
            elif name == "others":
                changes[name] = {own: self._listed(operand) for own, operand in value.items()}
        return msgspec.structs.replace(holder, **changes)

    def _listed(self, operand: Operand) -> Operand:
        return (
            operand
            if operand.file is None
            else Operand(operand.dtype, operand.shape, to_lists(self.files[operand.file]))
        )


def failure_text(findings: list[Finding], replay: Callable[[Finding], str]) -> str:
    blocks = []
    for finding in findings:
        body = "\n".join([finding_text(finding), printable(replay(finding), keep="\n")])
        blocks.append(printable(f"{finding_title(finding)} ({finding.id})") + "\n" + textwrap.indent(body, "  "))
    return "\n\n".join(blocks)
