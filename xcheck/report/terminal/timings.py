"""Timings in a terminal."""

from itertools import chain

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from xcheck.report.charts import against_fastest
from xcheck.report.overview import notes_of
from xcheck.report.terminal.console import plain, show, show_wrapped
from xcheck.report.text import duration_text, plural, setting_text
from xcheck.results.schema import Report, Timing

_NOTABLE_COMPILE_SECONDS = 0.05


def show_timings(console: Console, report: Report) -> None:
    """One table for each workload. Prints nothing if the report has no timings."""
    workloads: dict[str, list[Timing]] = {}
    for timing in report.timings:
        workloads.setdefault(timing.workload, []).append(timing)
    for name, timings in workloads.items():
        console.print(plain(name, "bold"))
        if timed := [timing for timing in timings if not timing.skipped]:
            show(console, _table(timed))
        for note, style in _notes(timings):
            show_wrapped(console, "  ", note, style, hang=4)
        console.print()
    if report.timings:
        for note in notes_of(report) if not report.results else ():
            show_wrapped(console, "", note, hang=2)
        console.print(plain(_verdict(report), "bold"))


def _table(timings: list[Timing]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
    table.add_column("", overflow="fold")
    phases = list(dict.fromkeys(timing.phase for timing in timings))
    for heading in (heading for phase in phases for heading in (phase, "±", "ratio", "GB/s", "copy")):
        table.add_column(heading, justify="right", no_wrap=True)
    for size in dict.fromkeys(timing.size for timing in timings):
        rows = _by_setting([timing for timing in timings if timing.size == size])
        cells = {(setting, timing.phase): timing for setting, own in rows.items() for timing in own}
        rivals = {phase: [one for one in cells.values() if one.phase == phase] for phase in phases}
        table.add_row(plain(size, "bold"))
        for setting in rows:
            figures = [_figures(cells.get((setting, phase)), rivals[phase]) for phase in phases]
            table.add_row(plain(setting), *chain.from_iterable(figures))
    return table


def _by_setting(timings: list[Timing]) -> dict[str, list[Timing]]:
    """Two builds of one version are told apart by their labels."""
    builds: dict[str, dict[str, list[Timing]]] = {}
    for timing in timings:
        builds.setdefault(setting_text(timing), {}).setdefault(timing.label, []).append(timing)
    return {
        f"{setting} ({label})" if len(labels) > 1 else setting: own
        for setting, labels in builds.items()
        for label, own in labels.items()
    }


def _figures(timing: Timing | None, rivals: list[Timing]) -> list[Text]:
    if timing is None or not timing.median > 0:
        return [Text("-", "dim"), Text(), Text(), Text(), Text()]
    speed, share = timing.gigabytes_per_second, timing.copy_share
    ratio = against_fastest(timing, rivals)
    return [
        Text(duration_text(timing.median), "bold green" if ratio in ("best", "tie") else ""),
        Text(f"{(timing.high - timing.low) / 2 / timing.median:.0%}" * (len(timing.samples) > 1), "dim"),
        Text(ratio),
        Text("<0.01" if speed < 0.01 else f"{speed:.{2 if speed < 1 else 1 if speed < 100 else 0}f}"),
        Text(f"{share:.0%}" if share >= 0.01 else "<1%" if share else "-"),
    ]


def _notes(timings: list[Timing]) -> list[tuple[str, str]]:
    """For each setting: the API that was timed, what compiling took, and why a time is missing."""
    notes = []
    for setting, own in _by_setting(timings).items():
        timed = [timing for timing in own if not timing.skipped]
        parts = list(dict.fromkeys(timing.api + " (in place)" * timing.in_place for timing in timed))
        for phase in ("forward", "backward"):
            extra = max((timing.compile_seconds for timing in timed if timing.phase == phase), default=0)
            if extra >= _NOTABLE_COMPILE_SECONDS or (extra and own[0].mode == "compiled"):
                parts.append(f"first {phase} +{duration_text(extra)}")
        notes += [(f"{setting}: {', '.join(parts)}", "dim")] if parts else []
        skipped: dict[tuple[str, str, str], list[Timing]] = {}
        for timing in own:
            if timing.skipped:
                skipped.setdefault((timing.api, timing.phase, timing.skipped), []).append(timing)
        for (api, phase, why), alike in skipped.items():
            what = f"{api} {phase} ({', '.join(timing.size for timing in alike)}): " if api else ""
            style = "yellow" if alike[0].known else "red" if alike[0].wrong else "dim"
            notes.append((f"{setting}: {what}{why}{' (known)' * alike[0].known}", style))
    return notes


def _verdict(report: Report) -> str:
    timed = [timing for timing in report.timings if not timing.skipped]
    wrong = sum(timing.wrong for timing in report.timings)
    text = f"{plural(len(timed), 'timing')} in {report.seconds:.0f} s"
    if timed:
        rounds = min(len(timing.samples) for timing in timed)
        text += f": medians of {plural(rounds, 'round')} on {plural(timed[0].threads, 'thread')}"
    return f"{text}.{f' {wrong} failed and not timed.' if wrong else ''}{' Not finished.' * (not report.complete)}"
