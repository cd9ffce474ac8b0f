"""A whole report at a glance: the matrix of ops and backends, and the conclusion."""

from dataclasses import dataclass

from xcheck.report.text import SettingNames, in_op_order, plural, setting_text, shortfall_texts
from xcheck.results.schema import Finding, Report, Result, with_duplicates

_MOST_SHORTFALLS = 5


@dataclass
class Cell:
    cases: int = 0
    seconds: float = 0
    new: int = 0
    known: int = 0

    @property
    def counts(self) -> dict[str, str]:
        """What to say of it, by state."""
        found = {state: f"{number} {state}" for state, number in (("new", self.new), ("known", self.known)) if number}
        return found or ({"ok": "ok"} if self.cases else {"unchecked": "unchecked"})


@dataclass
class Matrix:
    """What was checked and found, by op and setting."""

    ops: list[str]
    settings: list[str]
    cells: dict[tuple[str, str], Cell]


def matrix(report: Report) -> Matrix:
    cells: dict[tuple[str, str], Cell] = {}
    name_of = SettingNames(report)

    def cell(place: Result | Finding) -> Cell:
        return cells.setdefault((place.op, name_of(place)), Cell())

    for result in report.results:
        if not result.skipped:
            cell(result).cases += result.cases
            cell(result).seconds += result.seconds
    for finding in report.findings:
        for seen in {one.op: one for one in with_duplicates([finding])}.values():  # one cause may span several ops
            cell(seen).known += finding.known
            cell(seen).new += not finding.known
    return Matrix(in_op_order(op for op, _ in cells), list(dict.fromkeys(setting for _, setting in cells)), cells)


@dataclass(frozen=True)
class Conclusion:
    state: str  # new, ok, or unchecked if the run says too little to be called ok
    headline: str
    detail: str


def conclusion_of(report: Report) -> Conclusion:
    new = sum(not finding.known for finding in report.findings)
    ran = [result for result in report.results if result.cases]
    timed = sum(not timing.skipped for timing in report.timings)
    unfinished = "" if report.complete else " Not finished."
    short = shortfall_texts(report)
    is_empty_shard = report.settings.get("shard") and not report.results
    checked_enough = report.complete and (ran or timed or is_empty_shard) and not short
    state = "new" if new else "ok" if checked_enough else "unchecked"
    if report.timings and not report.results and not report.findings:
        failed = sum(timing.wrong and not timing.known for timing in report.timings)
        workloads = plural(len({timing.workload for timing in report.timings}), "workload")
        backends = plural(len(SettingNames(report).labels), "backend")
        headline = plural(timed, "timing") + f", {failed} failed and not timed" * bool(failed)
        detail = f"{workloads} on {backends} in {report.seconds:.0f} s.{unfinished}"
        return Conclusion("new" if failed else state, headline, detail)
    headline = (
        f"{plural(len(report.findings), 'bug')} found, {new or 'none'} new" if report.findings else "No bugs found"
    )
    checked = f"{plural(sum(result.cases for result in ran), 'case')} on {plural(len(ran), 'API')}"
    detail = f"{checked} in {report.seconds:.0f} s, seed {report.seed}.{unfinished}"
    if short:
        detail += f" Too little was checked on {plural(len(short), 'API')}. {' '.join(short[:_MOST_SHORTFALLS])}"
    return Conclusion(state, headline if ran or report.findings else "Nothing was checked", detail)


def conclusion_text(report: Report) -> str:
    conclusion = conclusion_of(report)
    return f"{conclusion.headline}. {conclusion.detail}"


def device_differences(report: Report) -> list[str]:
    """A line for each class of input that an API treats otherwise than it does on the CPU."""
    lines = []
    for result in report.results:
        on_cpu = {one.topic: one.behaviour for one in result.on_cpu}
        differing: dict[tuple[str, str], list[str]] = {}
        for seen in result.observations:
            if on_cpu.get(seen.topic, seen.behaviour) != seen.behaviour:
                differing.setdefault((on_cpu[seen.topic], seen.behaviour), []).append(seen.topic)
        for (there, here), topics in differing.items():
            lines.append(f"{result.api}, {'; '.join(topics)}: {there} on cpu, but {here} on {result.device}")
    return lines


def notes_of(report: Report) -> list[str]:
    """What a reader must know beside the findings: which devices these really were, and what had no model."""
    notes = [f"{place}: {name}" for place, name in report.devices.items()]
    by_setting: dict[str, dict[str, int]] = {}
    for result in report.results:
        if result.unconverted:
            by_setting.setdefault(setting_text(result), {})[result.api] = sum(result.unconverted.values())
    for setting, counts in by_setting.items():
        apis = ", ".join(f"{api} ({count:,})" for api, count in counts.items())
        notes.append(f"{setting} cannot convert {plural(sum(counts.values()), 'case')}: {apis}")
    return notes
