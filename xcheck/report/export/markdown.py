"""Each finding as a bug report, ready to paste into a tracker."""

import re
from collections.abc import Iterable

from xcheck.errors import printable
from xcheck.report.overview import conclusion_text
from xcheck.report.text import array_text, is_web_address, known_text, output_name, rate_text
from xcheck.results.schema import Finding, Report
from xcheck.results.wording import expectation, headline
from xcheck.spec.casefile import Operand

_SPECIAL = re.compile(r"[\\`*\[\]<>|&#~$@!]|(?<![^\W_])_|_(?![^\W_])")


def escaped(text: str) -> str:
    """Text that stays text within a line of Markdown. An underscore inside a word means nothing there."""
    return _SPECIAL.sub(r"\\\g<0>", printable(" ".join(text.split())))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    body = printable(text, keep="\n\t").rstrip()
    return f"{fence}{language}\n{body}\n{fence}"


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def bug_reports(report: Report) -> str:
    sections = [bug_report(finding, report) for finding in report.findings]
    return "\n\n---\n\n".join(sections or [escaped(conclusion_text(report))]) + "\n"


def bug_report(finding: Finding, report: Report) -> str:
    facts = {
        "Severity": finding.severity,
        "First stage that gets it wrong": finding.stage,
        "Also in": ", ".join(finding.also),
        "Agree with the spec": ", ".join(finding.agree),
        "Rate": rate_text(finding),
        "Already known": known_text(finding),
        "Version": f"{finding.backend} {finding.version}, on {finding.device} in {finding.mode} mode",
        "Device": report.devices.get(f"{finding.label} on {finding.device}", ""),
        "Platform": report.machine.get("platform", ""),
        "Found by": f"xcheck {report.xcheck}, finding {finding.id}",
    }
    facts = {label: escaped(text) for label, text in facts.items()}
    facts["See"] = f"<{finding.link}>" if is_web_address(finding.link) else escaped(finding.link)
    parts = [
        f"## {escaped(f'{finding.api}: {headline(finding)} with {finding.when}')}",
        "This script needs only NumPy and the framework. It exits with status 1 while the bug is there.",
        fenced(finding.script, "python"),
        f"**Expected:** {_shown(finding, finding.expected) if finding.expected else expectation(finding)}",
        f"**Actual:** {_actual(finding)}",
        f"**Why.** {escaped(finding.promise)}",
        "\n".join(f"- {label}: {text}" for label, text in facts.items() if text),
    ]
    return "\n\n".join(parts)


def _shown(finding: Finding, array: Operand) -> str:
    return escaped(f"{output_name(finding)} = {array_text(array)}")


def _actual(finding: Finding) -> str:
    value = _shown(finding, finding.actual) if finding.actual else ""
    return "\n\n".join([value, fenced(finding.message)] if finding.message else [value])
