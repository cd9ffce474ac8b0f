"""The formats that a report renders to."""

from collections.abc import Callable

import msgspec

from xcheck.campaign.model import Report
from xcheck.report.markdown import bug_reports

_RENDERERS: dict[str, Callable[[Report], str]] = {
    "markdown": bug_reports,
    "json": lambda report: msgspec.json.format(msgspec.json.encode(report)).decode() + "\n",
}
FORMATS = tuple(_RENDERERS)
SAVED: dict[str, str] = {}  # the files written beside report.json, and the format of each


def render(report: Report, format_name: str) -> str:
    return _RENDERERS[format_name](report)
