"""Files of accepted findings: the user's baseline, and the ones shipped in specs/known/."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import product
from pathlib import Path
from typing import cast
from unicodedata import normalize

import msgspec

from xcheck.backends.dialect import Dialect, Mode, device_kind
from xcheck.backends.loading import dialect_names
from xcheck.errors import UsageError, unknown
from xcheck.results.identity import Scope, written_scope
from xcheck.results.schema import Finding, KnownExample, Phase, Result, Searched, Stale, Symptom, with_duplicates
from xcheck.results.wording import headline
from xcheck.spec.conditions import Condition
from xcheck.spec.files import SPECS, T, blaming, read_toml, write_whole

FORMAT = 1
ANY_DEVICE = "*"
_LONGEST_EXAMPLE = 20_000  # in bytes. A race's case may take megabytes, and the file could then not be read again.
_CASES_TO_CLEAR = 30  # that must pass inside a trigger before its entry is said to be stale


def _listed(value: T | list[T]) -> list[T]:
    return value if isinstance(value, list) else [value]


class Entry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    backend: str | None = None
    api: str | list[str]
    test: str | None = None
    where: dict[str, str] | None = None
    device: str | list[str] = "cpu"
    mode: Mode | list[Mode] = "eager"
    phase: Phase | list[Phase] = msgspec.field(default="forward", name="pass")
    symptom: Symptom | None = None
    stage: str = ""  # of the compiler
    trigger: list[str]
    reason: str
    link: str = ""
    releases: list[str] = []
    flaky: bool = False  # so it takes no steady failure, and passing cases do not make it stale
    damages_memory: bool = False
    examples: list[KnownExample] = []

    @property
    def apis(self) -> list[str]:
        return _listed(self.api)

    @property
    def devices(self) -> list[str]:
        return [device_kind(device) for device in _listed(self.device)]

    @property
    def modes(self) -> list[Mode]:
        return _listed(self.mode)

    @property
    def phases(self) -> list[Phase]:
        return _listed(self.phase)

    @property
    def scope(self) -> Scope:
        """The failures of the sort that the entry describes. Its example decides the rest."""
        return written_scope(tuple(self.phases), self.symptom, tuple(self.trigger))

    @property
    def condition(self) -> Condition:
        return self.scope.trigger

    def is_at(self, place: Searched) -> bool:
        """An entry for an API covers its other overloads too."""
        return (
            self.backend in (None, place.backend)
            and (place.api in self.apis or place.like in self.apis)
            and (self.device == ANY_DEVICE or device_kind(place.device) in self.devices)
            and place.mode in self.modes
            and self.test in (None, place.test)
            and self.where in (None, place.where)
        )

    def fits_finding(self, finding: Finding) -> bool:
        return self.is_at(finding) and self.scope.covers_finding(finding)


class _BaselineFile(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    known: list[Entry] = []


@dataclass(frozen=True)
class Baseline:
    path: Path
    entries: list[Entry]

    def stale(self, results: list[Result], findings: list[Finding]) -> dict[int, Stale]:
        """By position, the entries that were put to the test on each of their APIs, devices and modes, and passed."""
        found = {}
        for position, entry in enumerate(self.entries):
            own = filter(entry.is_at, results)
            passed = {(one.api, device_kind(one.device), one.mode): self.passes(entry, one) for one in own}
            tested = all(passed.get(place) for place in product(entry.apis, entry.devices, entry.modes))
            if tested and not any(map(entry.fits_finding, with_duplicates(findings))):
                name = self.path.name if self.path.is_relative_to(SPECS) else str(self.path)
                found[position] = Stale(
                    file=name, api=", ".join(entry.apis), trigger=entry.trigger, passed=sum(passed.values())
                )
        return found

    def passes(self, entry: Entry, result: Result) -> int:
        """The cases that passed inside the entry's trigger, or 0 if they do not suggest that its bug is gone."""
        passed = result.cleared.get(cleared_key(entry.condition), 0)
        return passed if passed >= _CASES_TO_CLEAR and not (entry.flaky or self.vouches_for(entry, result)) else 0

    def vouches_for(self, entry: Entry, place: Searched) -> bool:
        """A shipped entry is a fact about the releases that it lists, even if a short run misses it."""
        return self.path.is_relative_to(SPECS) and _release(place) in entry.releases


def cleared_key(condition: Condition) -> str:
    """Of `Result.cleared`."""
    return " ".join(condition.written())


def _release(place: Searched) -> str:
    return place.version.partition("+")[0]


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
                if not (entry.apis and entry.devices and entry.phases and entry.modes):
                    raise UsageError("api, device, mode and pass cannot be empty lists")
                for example in entry.examples:
                    if [example.actual, example.error, example.shows].count(None) != 2:
                        raise UsageError("an example says what went wrong with one of: actual, error, shows")
                # A backend that is merely not installed here is no mistake.
                typed = normalize("NFKC", entry.backend or "").lower()
                if entry.backend not in dialect_names() and get_close_matches(typed, dialect_names(), cutoff=0.8):
                    raise unknown("backend", entry.backend, dialect_names())
    return Baseline(path, file.known)


@cache
def _built_in_baselines() -> tuple[Baseline, ...]:
    return tuple(map(read_baseline, sorted((SPECS / "known").glob("*.toml"))))


def shipped_baselines(dialects: Iterable[Dialect] = ()) -> list[Baseline]:
    """xcheck's own, and for each of these dialects those that it ships or inherits."""
    baselines = list(_built_in_baselines())
    for dialect in {(one.name, one.folder): one for one in dialects}.values():
        if (path := dialect.folder / "known.toml").is_file():
            own = [msgspec.structs.replace(entry, backend=dialect.name) for entry in read_baseline(path).entries]
            baselines.append(Baseline(path, own))
        for baseline in _built_in_baselines() if dialect.bases else ():
            # Its example must still fail in the same way, so an entry is safe on any device.
            changes = {"backend": dialect.name, "device": ANY_DEVICE, "stage": ""}
            inherited = [
                msgspec.structs.replace(one, **changes) for one in baseline.entries if one.backend in dialect.bases
            ]
            baselines += [Baseline(baseline.path, inherited)] * bool(inherited)
    return baselines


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
    entries: list[Entry] = []
    for finding in with_duplicates(findings):
        if not finding.known and not any(_covers(entry, finding) for entry in entries):
            entries.append(_entry_for(finding))
            document["known"].append(_as_toml(entries[-1]))
    write_whole(baseline.path, tomlkit.dumps(document))
    return len(entries), len(stale)


def _covers(entry: Entry, finding: Finding) -> bool:
    """Whether the next run would take `finding` for this entry, which was written from the same build."""
    own = _entry_for(finding)
    sorts = [(one.flaky, one.stage, [(each.error, each.shows) for each in one.examples]) for one in (entry, own)]
    return entry.fits_finding(finding) and sorts[0] == sorts[1]


def _entry_for(finding: Finding) -> Entry:
    return Entry(
        backend=finding.backend,
        api=finding.api,
        test=finding.test or None,
        where=finding.where if finding.test else None,
        device=device_kind(finding.device),
        mode=cast(Mode, finding.mode),
        phase=finding.phase,
        symptom=finding.symptom,
        stage=finding.stage,
        trigger=finding.trigger,
        reason=headline(finding).capitalize() + (f" with {finding.when}." if finding.confirmed else "."),
        releases=[_release(finding)] if finding.version else [],
        flaky=finding.flaky,
        damages_memory=finding.damages_memory,
        examples=[finding.example] if finding.example and _is_short(finding.example) else [],
    )


def _is_short(example: KnownExample) -> bool:
    return len(msgspec.json.encode(example)) <= _LONGEST_EXAMPLE


def _as_toml(entry: Entry) -> dict[str, object]:
    """Each field of an example takes one line."""
    import tomlkit

    def inline(value: object) -> object:
        if not isinstance(value, dict):
            return value
        table = tomlkit.inline_table()
        table.update({name: inline(one) for name, one in value.items()})
        return table

    fields = {name: one for name, one in msgspec.to_builtins(entry).items() if one not in (None, False, "")}
    examples = [{name: inline(one) for name, one in example.items()} for example in fields.pop("examples")]
    return {name: inline(one) for name, one in fields.items()} | ({"examples": examples} if examples else {})
