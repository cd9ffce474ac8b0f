"""A finding as lines of plain text."""

from collections.abc import Collection

from xcheck.report.grids import wrong_cells_text
from xcheck.report.text import (
    GAP,
    array_text,
    call_text,
    is_abridged,
    known_text,
    operands_text,
    output_name,
    rate_text,
    setting_text,
    wrapped,
)
from xcheck.results.schema import Finding
from xcheck.results.wording import expectation, headline

AGREE = "agree with the spec:"
_LABEL_WIDTH = 10
_LONGEST_MESSAGE = 240
# A fit is worth a mention only in a case whose shapes need it.
_FITS = {
    "index_fit": {"index_corner", "index_broadcast", "data_broadcast", "invalid"},
    "updates_fit": {"updates_corner", "updates_broadcast", "invalid"},
}


def finding_title(finding: Finding) -> str:
    return f"{setting_text(finding)} · {finding.api} · {headline(finding)}"


def program_lines(finding: Finding) -> list[str]:
    """None for a single call, which the API and the attributes describe."""
    return finding.program if finding.case.program or len(finding.program) > 1 else []


def program_file(finding: Finding) -> str | None:
    """Where a report's folder has the case of a program, for `xcheck try`."""
    case = finding.case
    is_whole = not case.mapped and not any(operand.file for operand in case.operands().values())
    return (
        f"{finding.reproducer.removesuffix('.py')}.json" if case.program and finding.reproducer and is_whole else None
    )


def finding_rows(finding: Finding) -> list[tuple[str, str]]:
    """The lines that describe a finding, each with its label. Operands name themselves, and so have none."""
    idle_fits = [name for name, features in _FITS.items() if features.isdisjoint(finding.features)]
    rows = [
        ("when", finding.when),
        ("", operands_text(finding.case)),
        *(("program" if not number else " ", line) for number, line in enumerate(program_lines(finding))),
        ("with", call_text(finding.case, [*finding.trigger, *idle_fits])),
    ]
    if finding.victim is not None:
        rows += [("and then", operands_text(finding.victim)), ("with", call_text(finding.victim))]
    sides = [f"expected {array_text(finding.expected) if finding.expected else expectation(finding)}"]
    sides += [f"got {array_text(finding.actual)}"] if finding.actual else []
    message = " ".join(finding.message.split())
    rows += [
        (output_name(finding), GAP.join(sides)),
        ("wrong at", wrong_cells_text(finding) if finding.actual and is_abridged(finding.actual) else ""),
        (message_label(finding), message[:_LONGEST_MESSAGE] + "..." * (len(message) > _LONGEST_MESSAGE)),
        ("stage", finding.stage),
        ("flaky", rate_text(finding)),
        ("also in", ", ".join(finding.also)),
        (AGREE, ", ".join(finding.agree)),
        ("known", GAP.join(filter(None, [known_text(finding), finding.link]))),
    ]
    return [(label, text) for label, text in rows if text]


def message_label(finding: Finding) -> str:
    return "error" if finding.symptom in ("error", "refused_dtype") else "note"


def finding_lines(finding: Finding, width: int, without: Collection[str] = ()) -> list[tuple[str, str]]:
    """The rows laid out and made printable. Each line comes in two parts: the label, if it has one, and the rest."""
    lines = []
    for label, text in finding_rows(finding):
        if label not in without:
            start = f"{label:<{_LABEL_WIDTH}} " if label else ""
            first, *others = wrapped(start, text, width, hang=_LABEL_WIDTH + 1 if label else 0)
            lines += [(first[: len(start)], first[len(start) :]), *(("", line) for line in others)]
    return lines


def finding_text(finding: Finding, width: int = 100, without: Collection[str] = ()) -> str:
    return "\n".join(label + rest for label, rest in finding_lines(finding, width, without))
