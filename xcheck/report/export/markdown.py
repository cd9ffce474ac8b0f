"""Each finding as a bug report, ready to paste into a tracker."""

import re
from collections.abc import Iterable

from xcheck.errors import printable
from xcheck.report.finding_text import AGREE, finding_text
from xcheck.report.overview import conclusion_text
from xcheck.report.text import is_web_address, known_text, rate_text
from xcheck.results.schema import Finding, Report
from xcheck.results.wording import headline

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
    sections = [_bug_report(finding, report) for finding in report.findings]
    return "\n\n---\n\n".join(sections or [escaped(conclusion_text(report))]) + "\n"


def _bug_report(finding: Finding, report: Report) -> str:
    facts = {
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
        fenced(finding_text(finding, without=("flaky", "also in", AGREE, "known"))),
        f"**What was promised.** {escaped(finding.promise)}",
        "**To reproduce.** This needs only NumPy and the framework.",
        fenced(finding.script, "python"),
        "\n".join(f"- {label}: {text}" for label, text in facts.items() if text),
    ]
    return "\n\n".join(parts)
