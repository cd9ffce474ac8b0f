"""Pieces of plain text that several formats share."""

from dataclasses import dataclass

from xcheck.campaign.model import Finding, Report, Result
from xcheck.campaign.place import Place
from xcheck.spec.casefile import Operand, StoredCase
from xcheck.spec.ops import DEFAULTS

_LONGEST_ARRAY = 100


def array_text(operand: Operand) -> str:
    """Short arrays in full, and the start of the others."""
    shape = tuple(operand.shape or ())
    if operand.values is None or 0 in shape:
        return f"<shape {shape}>"
    text = _nested(operand.values)
    return (
        text
        if len(text) <= _LONGEST_ARRAY
        else f"{text[: _LONGEST_ARRAY // 2].rpartition(',')[0]}, ... <shape {shape}>"
    )


def _nested(values: object) -> str:
    if isinstance(values, list):
        return f"[{', '.join(map(_nested, values[:_LONGEST_ARRAY]))}]"
    return str(values).removesuffix("0") if isinstance(values, float) and str(values).endswith(".0") else str(values)


def call_text(case: StoredCase) -> str:
    """The attributes, dtypes and views that are not the plain ones."""
    operands = case.operands()
    settings = [f"{name}={value}" for name, value in (case.attrs or {}).items() if DEFAULTS.get(name, ...) != value]
    for name, plain in (("data", "float32"), ("indices", "int64")):
        if name in operands and operands[name].dtype not in (None, plain):
            settings.append(f"{operands[name].dtype} {name}")
    return ", ".join([*settings, *(f"{name} {view}" for name, view in case.views.items())])


def output_name(finding: Finding) -> str:
    if finding.output != "out":
        return f"d/{finding.output}"
    return "result" if finding.phase == "forward" else "tangent"


def setting_text(place: Place) -> str:
    """The backend and release, with the device and the mode unless they are the plain ones."""
    unusual = [value for value in (place.device, place.mode) if value not in ("cpu", "eager")]
    return " ".join([place.backend, place.version, *unusual])


def rate_text(finding: Finding) -> str:
    return "" if finding.shown == finding.runs else f"shows in {finding.shown} of {finding.runs} runs"


def count_text(number: int) -> str:
    if number < 10_000:
        return str(number)
    return f"{number / 1e3:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@dataclass
class Cell:
    cases: int = 0
    seconds: float = 0
    new: int = 0
    known: int = 0


def matrix(report: Report) -> dict[str, dict[str, Cell]]:
    """For each setting, for each op, what was checked and found."""
    cells: dict[str, dict[str, Cell]] = {}

    def cell(place: Result | Finding) -> Cell:
        return cells.setdefault(setting_text(place), {}).setdefault(place.op, Cell())

    for result in report.results:
        if not result.skipped:
            cell(result).cases += result.cases
            cell(result).seconds += result.seconds
    for finding in report.findings:
        cell(finding).known += finding.known
        cell(finding).new += not finding.known
    return cells


def verdict_text(report: Report) -> str:
    known = sum(finding.known for finding in report.findings)
    new = len(report.findings) - known
    ran = [result for result in report.results if result.cases]
    found = f"{plural(new, 'new finding') if new else 'No new findings'}, {known} known"
    checked = f"{plural(sum(result.cases for result in ran), 'case')} on {plural(len(ran), 'API')}"
    return (
        f"{found}. {checked} in {report.seconds:.0f} s, seed {report.seed}.{' Not finished.' * (not report.complete)}"
    )
