"""Pieces of plain text that several formats share."""

import re
import textwrap
from collections.abc import Iterable
from typing import Protocol

from xcheck.derived.catalogue import all_op_names
from xcheck.errors import printable
from xcheck.results.schema import Finding, Report, Result, Sample, Stale, Timing
from xcheck.spec.casefile import MAX_RANK, Operand, StoredCase
from xcheck.spec.ops import DEFAULTS

GAP = "   "  # between the parts of a line, and where it breaks first
_LONGEST_ARRAY, _LONGEST_LIST = 100, 4000  # in characters


class Located(Protocol):
    backend: str
    version: str
    device: str
    mode: str


def array_text(operand: Operand) -> str:
    """Short arrays in full, and the start of the others."""
    shape = tuple(operand.shape or ())
    if operand.values is None:
        return f"<shape {shape}{f', in {operand.file}' if operand.file else ''}>"
    if 0 in shape:
        return "[]" if shape == (0,) else f"<empty, shape {shape}>"
    text = value_text(operand.values)
    if len(text) <= _LONGEST_ARRAY:
        return text
    return f"{text[: _LONGEST_ARRAY // 2].rpartition(',')[0]}, ... <shape {shape}>"


def is_abridged(operand: Operand) -> bool:
    return operand.values is None or len(value_text(operand.values)) > _LONGEST_ARRAY


def value_text(value: object, depth: int = 0) -> str:
    """A long list is cut short, since nobody reads it to the end."""
    if isinstance(value, list):
        text = ""
        for item in value[:_LONGEST_ARRAY] if depth < MAX_RANK else ["..."]:
            text += ", " * bool(text) + value_text(item, depth + 1)
            if len(text) > _LONGEST_LIST:
                break
        return f"[{text}]"
    return str(value).removesuffix("0") if isinstance(value, float) and str(value).endswith(".0") else str(value)


def operands_text(case: StoredCase) -> str:
    return GAP.join(f"{name} {array_text(operand)}" for name, operand in case.operands().items())


def call_text(case: StoredCase, without: Iterable[str] = ()) -> str:
    """The attributes, dtypes and views that are not the plain ones. `without` has names, or `name=value`."""
    left_out = set(without)
    settings = [
        f"data[{value}]" if name == "key" else f"{name}={value}"
        for name, value in (case.attrs or {}).items()
        if DEFAULTS.get(name, ...) != value and left_out.isdisjoint((name, f"{name}={value}"))
    ]
    settings += [f"{dtype} {name}" for name, dtype in case.unusual_dtypes().items()]
    settings += [f"{name} mapped over axis {axis}" for name, axis in case.mapped.items()]
    settings += [f"the indexed rows spread over more than 2^{case.huge} elements"] if case.huge else []
    return ", ".join([*settings, *(f"{name} {view}" for name, view in case.views.items())])


def probe_text(sample: Sample, without: Iterable[str] = ()) -> str:
    """A probe's input. The fits are left out: they are what the API does, and not something that it is told."""
    settings = call_text(sample.case, ["index_fit", "updates_fit", "index_axis", *without])
    return GAP.join(filter(None, [operands_text(sample.case), settings]))


def outcome_text(sample: Sample) -> str:
    if sample.result is None:
        return sample.error
    return f"{'' if sample.output == 'out' else f'd/{sample.output} '}{array_text(sample.result)}"


def wrapped(start: str, text: str, width: int, hang: int | None = None) -> list[str]:
    """`text` after `start`, in lines that hang below it. A part between two gaps is broken only if it must be."""
    start = printable(start)
    indent = " " * (len(start) if hang is None else hang)
    lines, bare = [start], True
    for part in printable(text).split(GAP):
        if not bare and len(lines[-1]) + len(GAP) + len(part) <= width:
            lines[-1] += GAP + part
            continue
        first = lines.pop() if bare else indent
        wrapper = textwrap.TextWrapper(max(width, len(first) + 10), first, indent, break_on_hyphens=False)
        wrapper.break_long_words = "://" not in part  # a broken link cannot be followed
        lines += wrapper.wrap(part) or [first.rstrip()]
        bare = False
    return lines


def output_name(finding: Finding) -> str:
    if finding.phase == "forward":
        return "result" if finding.output == "out" else finding.output
    if not finding.phase.endswith("backward"):
        return "tangent"
    return "gradient" if finding.output == "out" else f"d/{finding.output}"


def setting_text(place: Located) -> str:
    """The backend and release, with the device and the mode unless they are the plain ones."""
    unusual = [value for value in (place.device, place.mode) if value not in ("cpu", "eager")]
    return " ".join(filter(None, [place.backend, place.version, *unusual]))


class SettingNames:
    """The settings of a report. Two builds of one release get a number, so that they never share a column."""

    def __init__(self, report: Report) -> None:
        self._labels: dict[str, list[str]] = {}
        self.labels: dict[str, str] = {}  # by name: the backend as it was typed
        places: list[Result | Finding | Timing] = [*report.results, *report.findings, *report.timings]
        for place in places:
            if place.label not in (builds := self._labels.setdefault(setting_text(place), [])):
                builds.append(place.label)
                self.labels[self(place)] = place.label

    def __call__(self, place: Result | Finding | Timing) -> str:
        number = self._labels[setting_text(place)].index(place.label) + 1
        return setting_text(place) + f" #{number}" * (number > 1)


def rate_text(finding: Finding) -> str:
    if not finding.confirmed:
        return f"unconfirmed: seen in {finding.shown:,} of {plural(finding.runs, 'case')}, and not in a fresh process"
    return "" if finding.shown == finding.runs else f"shows in {finding.shown} of {finding.runs} runs"


def count_text(number: int) -> str:
    if number < 10_000:
        return str(number)
    return f"{number / 1e3:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def is_web_address(link: str) -> bool:
    """Only these become links. Anything else in their place stays text."""
    return re.fullmatch(r"https?://[\w.~:/?#@!$&()*+,;=%-]+", link, re.ASCII) is not None


def duration_text(seconds: float) -> str:
    """With three digits."""
    rounded = float(f"{seconds:.3g}")
    unit, size = next((one for one in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if rounded >= one[1]), ("ns", 1e-9))
    number = round(rounded / size, 2)
    return f"{number:.{0 if number >= 100 else 1 if number >= 10 else 2}f} {unit}"


def shortfall_texts(report: Report) -> list[str]:
    return [f"{setting_text(one)} · {one.api}: {one.shortfall}" for one in report.results if one.shortfall]


def known_text(finding: Finding) -> str:
    seen = f"Seen in {', '.join(finding.releases)}." if finding.releases else ""
    return " ".join([*finding.reason.split(), seen]).strip()


def stale_text(stale: Stale) -> str:
    trigger = ", ".join(stale.trigger) or "any input"
    return f"No longer fails, in {plural(stale.passed, 'case')}: {stale.api} with {trigger} ({stale.file})"


def in_op_order(ops: Iterable[str]) -> list[str]:
    """The built-in ops first, each once."""
    present, built_in = dict.fromkeys(ops), all_op_names()
    return [op for op in built_in if op in present] + [op for op in present if op not in built_in]
