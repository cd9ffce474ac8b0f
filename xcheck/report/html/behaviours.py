"""The probes' observations of all backends, side by side."""

from dataclasses import dataclass

from msgspec.structs import replace

from xcheck.report.text import SettingNames, in_op_order
from xcheck.results.schema import Observation, Report, Result, Sample
from xcheck.spec.probe import DTYPE_TOPICS, INDEX_TOPICS, LOSES_DEVICE

_TONES = {"raises": "refused", "dies": "unsafe", "hangs": "unsafe", "garbage": "unsafe", LOSES_DEVICE: "unsafe"}


@dataclass
class Entry:
    """The APIs of one backend that treat a class of input alike. The sample is of the first."""

    behaviour: str
    apis: list[str]
    sample: Sample

    @property
    def tone(self) -> str:
        return _TONES.get(self.behaviour, "result")


@dataclass
class Row:
    topic: str
    cells: dict[str, list[Entry]]  # by setting

    @property
    def differs(self) -> bool:
        return len({entry.behaviour for cell in self.cells.values() for entry in cell}) > 1

    @property
    def silent(self) -> bool:
        """Whether two APIs both return a result, and not the same one."""
        entries = [entry for cell in self.cells.values() for entry in cell]
        return len({entry.behaviour for entry in entries if entry.sample.result is not None}) > 1


@dataclass
class BehaviourTable:
    settings: list[str]
    rows: dict[str, list[Row]]  # by op
    dtypes: dict[str, dict[str, dict[str, Observation]]]  # by setting, API and topic


def behaviour_table(report: Report) -> BehaviourTable:
    on_cpu = [replace(one, device="cpu", observations=one.on_cpu) for one in report.results if one.on_cpu]
    observed = [result for result in (*on_cpu, *report.results) if result.observations]
    rows: dict[str, dict[str, Row]] = {op: {} for op in in_op_order(result.op for result in observed)}
    dtypes: dict[str, dict[str, dict[str, Observation]]] = {}
    name_of = SettingNames(replace(report, results=observed))
    by_api = {(name_of(result), result.api): result for result in observed}
    for (setting, api), result in by_api.items():
        own = _unlike(result, by_api.get((setting, result.like or "")))
        if any(one.topic in DTYPE_TOPICS for one in own):
            dtypes.setdefault(setting, {})[api] = {one.topic: one for one in result.observations}
        for seen in (one for one in own if one.topic not in DTYPE_TOPICS):
            cell = rows[result.op].setdefault(seen.topic, Row(seen.topic, {})).cells.setdefault(setting, [])
            if entry := next((one for one in cell if one.behaviour == seen.behaviour), None):
                entry.apis.append(api)
            else:
                cell.append(Entry(seen.behaviour, [api], seen.sample))
    ordered = {op: sorted(own.values(), key=lambda row: row.topic not in INDEX_TOPICS) for op, own in rows.items()}
    return BehaviourTable(list(dict.fromkeys(setting for setting, _ in by_api)), ordered, dtypes)


def _unlike(result: Result, base: Result | None) -> list[Observation]:
    """Another overload of an API is shown only where it departs from that API."""
    same = {(one.topic, one.behaviour) for one in base.observations} if base and base.op == result.op else set()
    return [one for one in result.observations if (one.topic, one.behaviour) not in same]
