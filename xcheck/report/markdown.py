"""Each finding as a bug report, ready to paste into a tracker."""

import re

from xcheck.campaign.model import Finding, Report
from xcheck.campaign.wording import headline
from xcheck.errors import printable
from xcheck.report.terminal import finding_rows
from xcheck.report.text import rate_text, setting_text, verdict_text


def escaped(text: str) -> str:
    """Text that stays text within a line of Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&#~$@!]", r"\\\g<0>", printable(" ".join(text.split())))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    body = printable(text, keep="\n\t").rstrip()
    return f"{fence}{language}\n{body}\n{fence}"


def bug_reports(report: Report) -> str:
    sections = [_bug_report(finding, report) for finding in report.findings]
    return "\n\n---\n\n".join(sections or [escaped(verdict_text(report))]) + "\n"


def _bug_report(finding: Finding, report: Report) -> str:
    shown = [row for row in finding_rows(finding) if row[0] not in ("when", "also in", "right in", "known")]
    facts = {
        "Also in": ", ".join(finding.also),
        "Right in": ", ".join(finding.agree),
        "Rate": rate_text(finding),
        "Already known": f"{finding.reason} {finding.link}".strip(),
        "Version": f"{setting_text(finding)}, on {finding.device} in {finding.mode} mode",
        "Platform": report.machine.get("platform", ""),
        "Found by": f"xcheck {report.xcheck}, finding {finding.id}",
    }
    parts = [
        f"## {escaped(f'{finding.api}: {headline(finding)} with {finding.when}')}",
        fenced("\n".join(f"{label:<10} {text}" for label, text in shown)),
        f"**What was promised.** {escaped(finding.promise)}",
        "**To reproduce.** This needs only NumPy and the framework.",
        fenced(finding.script, "python"),
        "\n".join(f"- {label}: {escaped(text)}" for label, text in facts.items() if text),
    ]
    return "\n\n".join(parts)
