"""A short Markdown page for a CI job."""

from xcheck.report.charts import charts_of
from xcheck.report.export.markdown import escaped, fenced, table
from xcheck.report.finding_text import finding_text
from xcheck.report.overview import Cell, conclusion_of, device_differences, matrix, notes_of
from xcheck.report.text import SettingNames, count_text, duration_text, plural, setting_text, stale_text
from xcheck.results.schema import Finding, Report
from xcheck.results.wording import headline

# GitHub takes 1 MiB for a step's summary, and a reader takes far less.
_MOST_DETAILED, _MOST_LISTED = 10, 100


def job_summary(report: Report) -> str:
    verdict = conclusion_of(report)
    new, known = ([finding for finding in report.findings if finding.known == state] for state in (False, True))
    parts = [f"## xcheck: {escaped(verdict.headline)}", escaped(verdict.detail), _matrix(report)]
    parts += map(escaped, notes_of(report))
    if differences := device_differences(report):
        parts += ["### Against the CPU", "\n".join(f"- {escaped(line)}" for line in differences[:_MOST_LISTED])]
    if new:
        parts.append("### New findings")
        for finding in new[:_MOST_DETAILED]:
            title = f"{escaped(finding.api)}: {headline(finding)}"
            parts.append(f"**{title}** in {escaped(f'{setting_text(finding)} ({finding.id})')}")
            parts.append(fenced(finding_text(finding)))
        if others := new[_MOST_DETAILED:]:
            parts += [f"And {len(others)} more:", _listed(others)]
    if known:
        parts += [f"<details><summary>{plural(len(known), 'known finding')}</summary>", _listed(known), "</details>"]
    if report.stale:
        parts += ["### Stale entries", "\n".join(f"- {escaped(stale_text(stale))}" for stale in report.stale)]
    if report.timings:
        parts += ["### Median time of a call", _timings(report)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _matrix(report: Report) -> str:
    """A row for each setting, since there may be many more of those than ops."""

    def text(cell: Cell | None) -> str:
        if cell is None:
            return "-"
        counts = ", ".join(f"**{words}**" if state == "new" else words for state, words in cell.counts.items())
        return f"{counts} ({count_text(cell.cases)})"

    whole = matrix(report)
    rows = [[escaped(one), *(text(whole.cells.get((op, one))) for op in whole.ops)] for one in whole.settings]
    return table(["findings (cases)", *map(escaped, whole.ops)], rows) if rows else ""


def _listed(findings: list[Finding]) -> str:
    rows = (
        [escaped(text) for text in (one.id, setting_text(one), one.api, headline(one), one.when)]
        for one in findings[:_MOST_LISTED]
    )
    left = len(findings) - _MOST_LISTED
    return table(["id", "backend", "API", "bug", "when"], rows) + f"\n\nThe full report has {left} more." * (left > 0)


def _timings(report: Report) -> str:
    name_of = SettingNames(report)
    settings = list(dict.fromkeys(map(name_of, report.timings)))
    rows = []
    for workload, charts in charts_of(report.timings).items():
        for chart in charts:
            times = {name_of(one): "known fault" if one.known else "**failed**" for one in chart.skipped if one.wrong}
            times |= {name_of(bar.timing): duration_text(bar.timing.median) for bar in chart.bars}
            rows.append([escaped(f"{workload}, {chart.size}, {chart.phase}"), *(times.get(s, "-") for s in settings)])
    return table(["workload", *map(escaped, settings)], rows)
