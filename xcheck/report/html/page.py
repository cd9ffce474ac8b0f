"""The pages, each one file that needs no network. Every value goes through autoescaping."""

import base64
import hashlib
import re
from collections import Counter
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from xcheck.diff.differences import Diff
from xcheck.errors import printable
from xcheck.report import porting, text
from xcheck.report.charts import charts_of
from xcheck.report.export.markdown import bug_report
from xcheck.report.finding_text import message_label
from xcheck.report.grids import grids_of, wrong_cells_text
from xcheck.report.html.behaviours import behaviour_table
from xcheck.report.overview import conclusion_of, matrix, notes_of
from xcheck.results.schema import Report, Result
from xcheck.results.wording import expectation, headline
from xcheck.spec.probe import DTYPE_TOPICS
from xcheck.spec.vocabulary import GROUPS

_LONGEST_SCRIPT = 20_000  # a longer one holds large arrays, and is only linked to
_GROUP_OF = {name: group for group, features in GROUPS.items() for name in features}


def html_page(report: Report) -> str:
    environment = _environment()
    script = environment.get_template("page.js").render()
    results: dict[str, list[Result]] = {}
    name_of = text.SettingNames(report)
    for result in report.results:
        results.setdefault(name_of(result), []).append(result)
    return environment.get_template("page.html").render(
        report=report,
        verdict=conclusion_of(report),
        matrix=matrix(report),
        notes=notes_of(report),
        findings=list(zip(_anchors(report), report.findings, strict=True)),
        behaviours=behaviour_table(report),
        charts=charts_of(report.timings),
        results=results,
        name_of=name_of,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def porting_page(diff: Diff) -> str:
    return _environment().get_template("porting.html").render(diff=diff, porting=porting)


def _anchors(report: Report) -> list[str]:
    """The ids, with a number where two releases in one run share one."""
    seen: Counter[str] = Counter()
    anchors = []
    for finding in report.findings:
        name = re.sub("[^0-9a-z]", "_", finding.id)
        seen[name] += 1
        anchors.append(name + f"-{seen[name]}" * (seen[name] > 1))
    return anchors


def _feature_groups(result: Result) -> dict[str, tuple[list[tuple[str, int]], list[str]]]:
    """For each group of features, those that were reached with their counts, and those that were not."""
    groups: dict[str, tuple[list[tuple[str, int]], list[str]]] = {group: ([], []) for group in (*GROUPS, "other")}
    for name, count in result.features.items():
        groups[_GROUP_OF.get(name, "other")][0].append((name, count))
    for name in result.unreached:
        groups[_GROUP_OF.get(name, "other")][1].append(name)
    return {group: lists for group, lists in groups.items() if any(lists)}


def _spelled_out(value: Any) -> Any:
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return printable(value, keep="\n\t")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("xcheck.report.html"),
        autoescape=True,
        finalize=_spelled_out,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers: dict[str, Any] = {
        "text": text,
        "headline": headline,
        "expectation": expectation,
        "bug_report": bug_report,
        "grids_of": grids_of,
        "wrong_cells_text": wrong_cells_text,
        "message_label": message_label,
        "feature_groups": _feature_groups,
        "dtype_topics": DTYPE_TOPICS,
        "longest_script": _LONGEST_SCRIPT,
    }
    environment.globals.update(helpers)
    return environment
