"""What `xcheck try` and `xcheck record` show in a terminal."""

from collections import Counter
from collections.abc import Callable

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from xcheck.porting.agreement import WORDS, Agreement, Word, output_words
from xcheck.porting.recording import Origin, Recording
from xcheck.porting.trial import CaseTrial, RecordingTrial, SiteTrial
from xcheck.report.terminal.console import plain
from xcheck.report.text import array_text, call_text, plural
from xcheck.spec.casefile import Operand

_STYLES: dict[Word, str] = {
    "known fault": "bold red",
    "differs silently": "bold red",
    "crashes": "red",
    "refused": "yellow",
    "no API": "yellow",
    "same": "green",
}
_LONGEST_DETAIL = 320
_SITE_WIDTH, _CELL_WIDTH = 36, 13


def show_case_trial(console: Console, trial: CaseTrial) -> None:
    case = trial.case
    console.print(plain(f"{case.op}  {call_text(case)}".strip(), "bold"))
    rows = [(plain(name), plain(array_text(operand))) for name, operand in case.operands().items()]
    rows += [(plain("" if number else "program"), plain(line)) for number, line in enumerate(case.program)]
    words = str if case.program else output_words  # a program's outputs have names of their own
    _show_rows(console, rows + [_warning(text) for text in trial.warnings])
    console.print(plain("the spec", "bold"))
    _show_rows(console, [(plain("raises"), plain(trial.error))] if trial.error else _outputs(trial.expected, {}, words))
    for verdict in trial.verdicts:
        title = plain(" · ".join(filter(None, (verdict.backend, _api_text(verdict), " "))).rstrip() + " ", "bold")
        console.print(title + _word(verdict))
        details = [(Text(), _detail(text)) for text in verdict.details]
        _show_rows(console, _outputs(verdict.outputs, trial.expected, words) + details)
    console.print(plain(f"Against the spec: {_tally(trial.verdicts)}.", "bold"))


def show_recording_trial(console: Console, trial: RecordingTrial) -> None:
    """What matters most comes last, nearest to the prompt."""
    for number, site in enumerate(trial.sites, 1):
        if site.warnings or any(verdict.word != "same" or verdict.details for verdict in site.verdicts):
            _show_site(console, number, site)
    show_left_out(console, trial.recording)
    across = max(1, (console.width - _SITE_WIDTH) // _CELL_WIDTH)
    for start in range(0, len(trial.backends), across):
        console.print(_site_table(trial, slice(start, start + across)), "")
    for position, backend in enumerate(trial.backends):
        forward = " It has no gradients to compare." * (backend in trial.without_gradients)
        tally = _tally([site.verdicts[position] for site in trial.sites])
        console.print(plain(f"{backend}: {tally}.{forward}"))
    warned = sum(bool(site.warnings) for site in trial.sites)
    console.print(
        plain(f"{plural(len(trial.sites), 'call site')} against {trial.source}, {warned} with a warning.", "bold")
    )


def show_left_out(console: Console, recording: Recording) -> None:
    rows = [
        (plain(plural(one.calls, "call")), plain(f"{_origin_text(one.origin)} · {one.call}: {one.reason}"))
        for one in recording.left_out
    ]
    if recording.backward_calls:
        text = "made in backward passes; `try` checks the gradients of the recorded calls"
        rows.append((plain(plural(recording.backward_calls, "call")), plain(text)))
    if not recording.complete:
        rows.append((Text(), plain("all that came later: the recorded code did not run to its end")))
    if rows:
        console.print(plain("Left out", "bold"))
        _show_rows(console, rows)


def show_recording(console: Console, recording: Recording) -> None:
    rows = [
        (plain(plural(site.calls, "call")), plain(f"{_origin_text(site.origin)} · {site.call}"))
        for site in recording.sites
    ]
    if rows:
        console.print(plain("Recorded", "bold"))
        _show_rows(console, rows)
    show_left_out(console, recording)


def _show_site(console: Console, number: int, trial: SiteTrial) -> None:
    site, operands = trial.site, trial.case.operands()
    console.print(plain(f"{number}. {_origin_text(site.origin)} · {site.call}", "bold"))
    shapes = [f"{name} {tuple(operand.shape or ())}" for name, operand in operands.items() if name != "cotangent"]
    rows = [(plain("call"), plain(", ".join(filter(None, [trial.case.op, call_text(trial.case), *shapes]))))]
    rows += [(Text(), plain(f"cut down from data of shape {tuple(shape)}")) for shape in [*site.cut_from.values()][:1]]
    rows += [_warning(text) for text in trial.warnings]
    for verdict in trial.verdicts:
        if verdict.word != "same" or verdict.details:
            rows.append((plain(verdict.backend), _word(verdict) + plain(f"  {_api_text(verdict)}")))
            rows += [(Text(), _detail(text)) for text in verdict.details]
    stems = dict.fromkeys(verdict.case for verdict in trial.verdicts if verdict.word != "same")
    _show_rows(console, rows + [(plain("case"), plain(f"cases/{stem}.json", "cyan")) for stem in stems])


def _site_table(trial: RecordingTrial, columns: slice) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("", justify="right", no_wrap=True)
    table.add_column("call site", overflow="fold")
    for backend in trial.backends[columns]:
        table.add_column(Text("\n").join(map(plain, backend.split(" ", 1))), no_wrap=True)
    for number, site in enumerate(trial.sites, 1):
        origin = site.site.origin
        lines = [plain(f"{origin} {site.site.call}") + Text(" (warning)" * bool(site.warnings), "yellow")]
        lines += [plain(f"in {origin.library.rpartition('/')[2]}", "dim")] if origin.library else []
        cells = [_word(verdict, short=True) for verdict in site.verdicts[columns]]
        table.add_row(str(number), Text("\n").join(lines), *cells)
    return table


def _show_rows(console: Console, rows: list[tuple[Text, Text]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True, min_width=9)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    console.print(Padding.indent(grid, 2), "")


def _outputs(
    outputs: dict[str, Operand], expected: dict[str, Operand], words: Callable[[str], str]
) -> list[tuple[Text, Text]]:
    return [
        (plain(words(name)), plain(array_text(operand), "red" * (expected.get(name, operand) != operand)))
        for name, operand in outputs.items()
    ]


def _warning(text: str) -> tuple[Text, Text]:
    return plain("warning"), plain(text, "yellow")


def _word(verdict: Agreement, short: bool = False) -> Text:
    return Text(
        verdict.word.replace(" ", "\n") if short and len(verdict.word) > 11 else verdict.word, _STYLES[verdict.word]
    )


def _detail(text: str) -> Text:
    return plain(text if len(text) <= _LONGEST_DETAIL else f"{text[:_LONGEST_DETAIL]}...")


def _api_text(verdict: Agreement) -> str:
    return f"{verdict.api} {verdict.how}".strip()


def _origin_text(origin: Origin) -> str:
    return f"{origin}, in {origin.library}" if origin.library else str(origin)


def _tally(verdicts: list[Agreement]) -> str:
    counts = Counter(verdict.word for verdict in verdicts)
    return ", ".join(f"{counts[word]} {word}" for word in reversed(WORDS) if counts[word])
