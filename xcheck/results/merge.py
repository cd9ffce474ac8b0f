"""One report from the reports of several shards."""

from collections import Counter
from typing import Any

import msgspec

from xcheck.errors import UsageError
from xcheck.results.builder import key_of
from xcheck.results.identity import deduplicated
from xcheck.results.schema import Report

_MOST_SHARDS = 10_000
_ONE_CAMPAIGN = ("backends", "ops", "apis", "imports", "device", "mode", "size", "cases", "time")


def combined(reports: list[Report]) -> Report:
    """The results and findings of reports on different units, under the heading of the first."""
    results = [result for report in reports for result in report.results]
    backends = list(dict.fromkeys(result.label for result in results))
    return msgspec.structs.replace(
        reports[0],
        complete=all(report.complete for report in reports),
        seconds=sum(report.seconds for report in reports),
        results=sorted(results, key=lambda result: backends.index(result.label)),
        findings=deduplicated([finding for report in reports for finding in report.findings]),
        devices={place: name for report in reports for place, name in report.devices.items()},
        stale=[stale for report in reports for stale in report.stale],
        timings=[timing for report in reports for timing in report.timings],
    )


def merge(reports: list[Report]) -> tuple[Report, list[str]]:
    """The merged report, and the shards that it lacks. If it lacks any, it is not complete."""
    if len(seeds := {report.seed for report in reports}) > 1:
        raise UsageError(f"the reports have different seeds: {', '.join(map(str, sorted(seeds)))}")
    _check_one_campaign([report for report in reports if report.settings.get("shard")])
    units = Counter(key_of(result) for report in reports for result in report.results)
    if repeated := [key for key, times in units.items() if times > 1]:
        raise UsageError(f"{repeated[0]} is in more than one of the reports")
    try:
        shards = [msgspec.convert(one, tuple[int, int]) for report in reports if (one := report.settings.get("shard"))]
    except msgspec.ValidationError as error:
        raise UsageError(f"a report's shard cannot be read: {error}") from None
    if len(totals := {total for _, total in shards}) > 1:
        raise UsageError("the reports are shards of different splits")
    numbers = [number for total in totals for number in range(1, min(total, _MOST_SHARDS) + 1)]
    missing = [f"{number}/{max(totals)}" for number in numbers if (number, max(totals)) not in shards]
    report = combined(reports)
    report.complete &= not missing
    # Whole runs may differ in what they were asked, and the merged report claims only what holds for all.
    shared = {name: value for name, value in report.settings.items() if _all_have(reports, name)}
    report.settings = shared | {"shard": [], "strict": any(one.settings.get("strict") is True for one in reports)}
    return report, missing


def _all_have(reports: list[Report], name: str) -> bool:
    return all(_setting(report, name) == _setting(reports[0], name) for report in reports)


def _setting(report: Report, name: str) -> Any:
    """Without what may differ between shards: the order of names, and where a machine keeps an interpreter."""
    value = report.settings.get(name)
    if not isinstance(value, list):
        return value
    if name == "backends":  # their order decides the split
        return [_without_path(label) for label in dict.fromkeys(map(str, value))]
    return sorted(set(map(str, value)))


def _without_path(label: str) -> str:
    return label.partition("=")[0]


def _check_one_campaign(shards: list[Report]) -> None:
    """Shards of different campaigns leave gaps that their numbers do not show."""
    facts = [_facts(shard) for shard in shards]
    seen: dict[str, Any] = {}
    for name, value in (fact for one in facts for fact in one.items()):
        if seen.setdefault(name, value) != value:
            first, other = (repr(one) if one else "the default" for one in (seen[name], value))
            raise UsageError(f"the shards are not of one campaign. They differ in {name}: {first} and {other}")


def _facts(shard: Report) -> dict[str, Any]:
    facts = {name: _setting(shard, name) for name in _ONE_CAMPAIGN} | {"the version of xcheck": shard.xcheck}
    if "units" in shard.settings:
        facts["the number of APIs to share out"] = shard.settings["units"]
    labels = shard.settings.get("backends")
    for result in shard.results:
        # By position, since one campaign can hold two builds of a framework.
        position = labels.index(result.label) if isinstance(labels, list) and result.label in labels else 0
        facts[f"the version of backend {position + 1}, {_without_path(result.label)}"] = result.version
    return facts
