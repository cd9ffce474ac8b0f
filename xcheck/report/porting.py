"""What `xcheck diff` has to say, in the order in which its terminal output and its page say it."""

from dataclasses import dataclass

from xcheck.diff.differences import Diff, Difference, Effect, Lack, SideBehaviour
from xcheck.report.text import in_op_order, outcome_text, plural, probe_text, setting_text
from xcheck.spec.probe import DTYPE_TOPICS

_ACROSS: dict[Effect, str] = {
    "silent": "Silent: both return a result, and the results differ",
    "stops_raising": "A check is lost: A raises, and B returns a result",
    "fatal": "One of them kills the process, or hangs",
    "starts_raising": "A returns a result, and B raises",
}
_WITHIN: dict[Effect, str] = {**_ACROSS, "stops_raising": "One raises, and the other returns a result"}
_LACKS: dict[Lack, str] = {
    "dtype": "Dtypes that an API refuses or lacks, and a counterpart takes",
    "input": "What an API cannot express, and a counterpart can",
    "counterpart": "APIs and reductions that have no counterpart",
}


@dataclass(frozen=True)
class Outcome:
    side: str
    api: str  # with what only this side is told, such as its default mode
    others: list[str]
    behaviour: str
    text: str
    is_result: bool


@dataclass(frozen=True)
class Change:
    topic: str
    ops: list[str]
    example: str
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Section:
    effect: Effect
    title: str
    changes: list[Change]


def title_of(diff: Diff) -> str:
    a, b = setting_text(diff.a), setting_text(diff.b)
    return f"{a}: its APIs against each other" if diff.within else f"From A, {a}, to B, {b}"


def sections_of(diff: Diff) -> list[Section]:
    """Differences that differ only in their op or their dtype share one example."""
    groups: dict[tuple[str, ...], list[Difference]] = {}
    for one in diff.differences:
        topic = one.topic.split()[-1] if one.topic in DTYPE_TOPICS else one.topic
        groups.setdefault((one.effect, topic, one.a.behaviour, one.b.behaviour), []).append(one)
    sections = [
        Section(effect, title, [_change(group) for group in groups.values() if group[0].effect == effect])
        for effect, title in (_WITHIN if diff.within else _ACROSS).items()
    ]
    return [section for section in sections if section.changes]


def _change(group: list[Difference]) -> Change:
    topics = list(dict.fromkeys(one.topic for one in group))
    a, b = (side.sample.case.attrs or {} for side in (group[0].a, group[0].b))
    apart = [name for name in a if a[name] != b.get(name)]
    return Change(
        topic=_dtypes_text(topics) if topics[0] in DTYPE_TOPICS else topics[0],
        ops=list(dict.fromkeys(one.op for one in group)),
        example=probe_text(group[0].a.sample, apart),
        outcomes=[_outcome("a", [one.a for one in group], apart), _outcome("b", [one.b for one in group], apart)],
    )


def _outcome(side: str, seen: list[SideBehaviour], apart: list[str]) -> Outcome:
    first, *others = dict.fromkeys(api for one in seen for api in one.apis)
    sample, told = seen[0].sample, seen[0].sample.case.attrs or {}
    extra = "".join(f" ({name}={told[name]})" for name in ("mode", "reduce") if name in apart and told[name] != "raise")
    return Outcome(side, first + extra, others, seen[0].behaviour, outcome_text(sample), sample.result is not None)


def gaps_of(diff: Diff) -> dict[str, list[tuple[str, str]]]:
    """By heading, each gap's side and text. APIs with the same gap share a line."""
    lines = {}
    for lack, title in _LACKS.items():
        apis: dict[tuple[str, str], list[str]] = {}
        for gap in sorted((one for one in diff.gaps if one.lack == lack), key=lambda one: one.side):
            text = _dtypes_text(gap.what) if lack == "dtype" else ", ".join(gap.what)
            apis.setdefault((gap.side, text), []).append(gap.api)
        lines[title] = [(side, ", ".join(names) + f": {text}" * bool(text)) for (side, text), names in apis.items()]
    return {title: own for title, own in lines.items() if own}


def _dtypes_text(topics: list[str]) -> str:
    by_operand: dict[str, list[str]] = {}
    for topic in sorted(topics, key=lambda one: DTYPE_TOPICS.index(one.partition(" under ")[0])):
        dtype, _, operand = topic.partition(" ")
        by_operand.setdefault(operand, []).append(dtype)
    return "; ".join(f"{', '.join(dtypes)} {operand}" for operand, dtypes in by_operand.items())


def matches_of(diff: Diff) -> dict[str, list[str]]:
    """By op, the APIs that were compared."""
    lines = {}
    for op in in_op_order(match.op for match in diff.matches):
        partners: dict[str, list[str]] = {}
        for match in diff.matches:
            if match.op == op:
                partners.setdefault(match.a, []).append(match.b)
        alike: dict[str, list[str]] = {}
        for api, others in partners.items():
            alike.setdefault("" if others == [api] else ", ".join(others), []).append(api)
        lines[op] = [", ".join(apis) + f" → {named}" * bool(named) for named, apis in alike.items()]
    return lines


def summary_of(diff: Diff) -> str:
    counts = {section.effect: len(section.changes) for section in sections_of(diff)}
    found = f"{plural(sum(counts.values()), 'difference')}, {counts.get('silent', 0)} silent"
    gaps = f"; {plural(len(diff.gaps), 'gap')}" if diff.gaps else ""
    probes = plural(sum(match.probes for match in diff.matches), "probe")
    return f"{found if counts else 'No differences'}{gaps}. {probes} on {plural(len(diff.matches), 'pair')} of APIs."
