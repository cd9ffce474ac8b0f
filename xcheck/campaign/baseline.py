"""Files of accepted findings: the user's baseline, and the ones shipped in specs/known/."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from unicodedata import normalize

import msgspec

from xcheck.backends.dialect import Mode, device_kind, dialect_names, load_dialect
from xcheck.campaign.model import Finding, Phase, Result, Stale, Symptom
from xcheck.campaign.tally import cleared_key
from xcheck.campaign.wording import headline
from xcheck.errors import UsageError, unknown
from xcheck.spec.conditions import Condition
from xcheck.spec.files import SPECS, blaming, read_toml, write_whole

FORMAT = 1
_CASES_TO_CLEAR = 30  # that must pass inside a trigger before its entry is said to be stale


def _listed(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


class Entry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    backend: str | None = None
    api: str | list[str]
    device: str = "cpu"
    mode: Mode | list[Mode] = "eager"
    phase: Phase | list[Phase] = msgspec.field(default="forward", name="pass")
    symptom: Symptom | None = None
    trigger: list[str]
    reason: str
    link: str = ""
    flaky: bool = False  # so passing cases do not make it stale

    @property
    def apis(self) -> list[str]:
        return _listed(self.api)

    @property
    def condition(self) -> Condition:
        """The trigger, with the pass that it leaves unsaid."""
        phases = _listed(self.phase)
        return Condition.parse([*self.trigger, *["|".join(phases)] * ("forward" not in phases)])

    def covers(self, backend: str, apis: tuple[str, str | None], device: str, mode: str) -> bool:
        """An entry for an API covers its other forms too."""
        here = self.backend in (None, backend) and device_kind(self.device) == device_kind(device)
        return here and mode in _listed(self.mode) and not set(self.apis).isdisjoint(apis)

    def is_at(self, place: Result | Finding) -> bool:
        return self.covers(place.backend, (place.api, place.like), place.device, place.mode)

    def accepts(self, finding: Finding) -> bool:
        return (
            self.is_at(finding)
            and finding.phase in _listed(self.phase)
            and self.symptom in (None, finding.symptom)
            and (self.condition.holds(frozenset(finding.features)) or self.trigger == finding.trigger)
        )


class _BaselineFile(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    known: list[Entry] = []


@dataclass(frozen=True)
class Baseline:
    path: Path
    entries: list[Entry]

    def stale(self, results: list[Result], findings: list[Finding]) -> dict[int, Stale]:
        """By position, the entries that were put to the test on each of their APIs and did not fail."""
        found = {}
        for position, entry in enumerate(self.entries):
            ran = [result for result in results if entry.is_at(result) and not entry.flaky and self._may_differ(result)]
            passed = {result.api: result.cleared.get(cleared_key(entry.condition), 0) for result in ran}
            if all(passed.get(api, 0) >= _CASES_TO_CLEAR for api in entry.apis) and not any(
                map(entry.accepts, findings)
            ):
                name = self.path.name if self.path.is_relative_to(SPECS) else str(self.path)
                found[position] = Stale(
                    file=name, api=", ".join(entry.apis), trigger=entry.trigger, passed=sum(passed.values())
                )
        return found

    def _may_differ(self, result: Result) -> bool:
        """A shipped entry is a fact about the pinned release, even if a short run misses it."""
        if not self.path.is_relative_to(SPECS):
            return True
        return result.version.partition("+")[0] != load_dialect(result.backend).file.version


def read_baseline(path: Path, missing_ok: bool = False) -> Baseline:
    if missing_ok and not path.exists():
        return Baseline(path, [])
    file = read_toml(path, _BaselineFile)
    with blaming(path):
        if file.format != FORMAT:
            raise UsageError(f"format {file.format} is not one that this xcheck reads. It reads format {FORMAT}.")
        for entry in file.known:
            with blaming(f"the entry for {', '.join(entry.apis)}"):
                Condition.parse(entry.trigger)
                # A backend that is merely not installed here is no mistake.
                typed = normalize("NFKC", entry.backend or "").lower()
                if entry.backend not in dialect_names() and get_close_matches(typed, dialect_names(), cutoff=0.8):
                    raise unknown("backend", entry.backend, dialect_names())
    return Baseline(path, file.known)


@cache
def shipped_baselines() -> tuple[Baseline, ...]:
    return tuple(map(read_baseline, sorted((SPECS / "known").glob("*.toml"))))


def judged(finding: Finding, baselines: list[Baseline]) -> Finding:
    """The finding, marked as known if an entry accepts it."""
    entry = next((entry for baseline in baselines for entry in baseline.entries if entry.accepts(finding)), None)
    marks = {"known": entry is not None, "reason": entry.reason if entry else "", "link": entry.link if entry else ""}
    return msgspec.structs.replace(finding, **marks)


def update_baseline(baseline: Baseline, results: list[Result], findings: list[Finding]) -> tuple[int, int]:
    """Add the new findings and drop the stale entries; comments and all else stay. Returns both counts."""
    import tomlkit

    text = baseline.path.read_text(encoding="utf-8-sig") if baseline.path.exists() else f"format = {FORMAT}"
    document = tomlkit.parse(text.rstrip() + "\n")  # tomlkit would join a new entry to an unended last line
    if not document.get("known"):
        document["known"] = tomlkit.aot()
    stale = baseline.stale(results, findings)
    for position in sorted(stale, reverse=True):
        del document["known"][position]
    entries = [_entry_for(finding) for finding in findings if not finding.known]
    distinct = [entry for position, entry in enumerate(entries) if entry not in entries[:position]]
    for entry in distinct:
        document["known"].append(entry)
    write_whole(baseline.path, tomlkit.dumps(document))
    return len(distinct), len(stale)


def _entry_for(finding: Finding) -> dict[str, object]:
    return {
        "backend": finding.backend,
        "api": [finding.api, *finding.also] if finding.also and finding.like else finding.api,
        "device": device_kind(finding.device),
        "mode": finding.mode,
        "pass": finding.phase,
        "symptom": finding.symptom,
        "trigger": finding.trigger,
        "reason": f"{headline(finding).capitalize()} with {finding.when}.",
    } | ({"flaky": True} if finding.shown < finding.runs or finding.victim else {})
