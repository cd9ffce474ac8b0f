"""The formats that a report renders to."""

from collections.abc import Callable

import msgspec

from xcheck.campaign.model import Report
from xcheck.report.html import html_page
from xcheck.report.junit import junit_xml
from xcheck.report.markdown import bug_reports
from xcheck.report.summary import job_summary


def json_text(value: msgspec.Struct) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


_RENDERERS: dict[str, Callable[[Report], str]] = {
    "markdown": bug_reports,
    "html": html_page,
    "junit": junit_xml,
    "summary": job_summary,
    "json": json_text,
}
FORMATS = tuple(_RENDERERS)
# The files written beside report.json, and the format of each.
SAVED = {"report.html": "html", "junit.xml": "junit", "summary.md": "summary"}


def render(report: Report, format_name: str) -> str:
    return _RENDERERS[format_name](report)
