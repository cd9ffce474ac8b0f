"""The one place that decides whether two failures are the same bug: in a search, a baseline or two reports."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import get_args

import msgspec

from xcheck.backends.dialect import device_kind
from xcheck.errors import unknown
from xcheck.results.ranking import ranked
from xcheck.results.schema import Finding, Phase, Report, Searched, Symptom, with_duplicates
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, LARGE, STEPS, Features, with_kinds

# One cause readily shows as any member of such a set.
_ALIKE = (
    with_kinds([f"size>={LARGE}"]),
    with_kinds(["outside_index"]) - with_kinds(["huge_index"]),
    with_kinds(["huge_index"]),
)
_ABOUT_DERIVATIVES = with_kinds(["derivative"])


@dataclass(frozen=True)
class Scope:
    """The failures of one API that one bug accounts for."""

    phases: tuple[Phase, ...]
    symptom: Symptom | None  # None means any
    trigger: Condition

    def covers(self, phase: Phase, symptom: Symptom, features: Features) -> bool:
        return phase in self.phases and self.symptom in (None, symptom) and self.trigger.holds(features)

    def covers_finding(self, finding: Finding) -> bool:
        return self.covers(finding.phase, finding.symptom, frozenset(finding.features))


@cache
def written_scope(phases: tuple[Phase, ...], symptom: Symptom | None, trigger: tuple[str, ...]) -> Scope:
    """In a file, a trigger leaves its pass unsaid."""
    return Scope(phases, symptom, Condition.parse(trigger if "forward" in phases else [*trigger, "|".join(phases)]))


def scope_of(finding: Finding) -> Scope:
    return written_scope((finding.phase,), finding.symptom, tuple(finding.trigger))


def accounts_for(finding: Finding, other: Finding) -> bool:
    """Across two reports, where ids will not do: two runs may name slightly different triggers for one bug."""

    def place(one: Finding) -> tuple[str, ...]:
        return one.backend, device_kind(one.device), one.mode

    def apis(one: Finding) -> set[str]:
        return {one.api, one.like or one.api}

    return place(finding) == place(other) and any(
        (apis(one).union(one.also) & apis(two)) and scope_of(one).covers_finding(two)
        for one, two in product(with_duplicates([finding]), with_duplicates([other]))
    )


def finding_id(place: Searched, api: str, phase: Phase, symptom: Symptom | None, trigger: Sequence[str] | None) -> str:
    """It leaves out what differs between two samples of one trigger: incidental features, and exact sizes."""
    parts = [place.backend, api, device_kind(place.device), place.mode, phase]
    if trigger is None:
        parts.append("unconfirmed")
    elif symptom != "refused_dtype":  # an API has one such finding, whichever dtypes a run happens to try
        categories, features = _split(Condition.parse(trigger))
        parts += sorted(Condition.of([*categories, *features]).written())
    if symptom not in (None, "wrong"):
        parts.append(str(symptom))
    parts += [f"{name}={value}" for name, value in sorted(place.where.items())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:6]


def findings_named(report: Report, identity: str | None) -> list[Finding]:
    """All findings, or those whose id starts with `identity`."""
    chosen = [finding for finding in report.findings if finding.id.startswith(identity or "")]
    if identity and not chosen:
        raise unknown("finding", identity, [finding.id for finding in report.findings])
    return chosen


def deduplicated(findings: list[Finding]) -> list[Finding]:
    """One finding for each cause, ranked, each with the path of its reproducer."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=_clearest_first):
        if first := next((one for one in kept if same_cause(one, finding)), None):
            first.also = sorted({*first.also, finding.api, *finding.also} - {first.api})
            bare = msgspec.structs.replace(finding, script="", reproducer="", duplicates=[])
            first.duplicates = [*first.duplicates, bare, *finding.duplicates]
        else:
            kept.append(msgspec.structs.replace(finding))
    backends = list(dict.fromkeys(finding.label for finding in findings))
    kept = ranked(sorted(kept, key=lambda one: backends.index(one.label)))
    seen: Counter[str] = Counter()
    for finding in kept:  # two releases in one run share their ids
        seen[finding.id] += 1
        finding.reproducer = f"reproducers/{finding.id}{f'-{seen[finding.id]}' if seen[finding.id] > 1 else ''}.py"
    return kept


def _clearest_first(finding: Finding) -> tuple[int, ...]:
    """Of the findings with one cause, the first in this order stands for all. Ties keep the order of the APIs."""
    return (
        not finding.confirmed,
        finding.like is not None,
        finding.rough,
        get_args(Phase).index(finding.phase),
        get_args(Symptom).index(finding.symptom),
        0 if finding.known else len(finding.trigger),
    )


def same_cause(first: Finding, other: Finding) -> bool:
    def setting(one: Finding) -> tuple[object, ...]:
        return one.label, one.device, one.mode, one.test, one.where, one.known

    if setting(first) != setting(other):
        return False
    if first.known or first.id == other.id:  # a known finding has the id of its entry
        return first.id == other.id
    if (first.like or first.api, first.stage) != (other.like or other.api, other.stage):
        return False
    if first.missing_check and (first.missing_check, _reduce(first)) == (other.missing_check, _reduce(other)):
        return True
    if (first.phase, first.symptom) != (other.phase, other.symptom):
        return False
    if first.symptom == "refused_dtype" or (first.flaky and other.flaky):  # luck leaves no trigger to go by
        return True
    if not (first.confirmed and other.confirmed):
        return False
    return scope_of(first).covers_finding(other) or _alike(*map(Condition.parse, (first.trigger, other.trigger)))


def _reduce(finding: Finding) -> object:
    return (finding.case.attrs or {}).get("reduce")


def _alike(first: Condition, other: Condition) -> bool:
    """Whether two triggers ask the same of the input, apart from incidental features and one attribute or dtype."""
    (categories, features), (other_categories, other_features) = _split(first), _split(other)
    if features != other_features:
        return False
    differing = {name.partition("=")[0] for term in categories ^ other_categories for name in term}
    if all(term <= _ABOUT_DERIVATIVES for term in features):  # then the categories are all that the triggers say
        return not differing
    return len(differing) <= 1 and "reduce" not in differing  # each reduction has code of its own


def _split(trigger: Condition) -> tuple[set[Features], set[Features]]:
    categories = {term for term in trigger.terms if term <= CATEGORICAL}
    others = [term for term in trigger.terms if term not in categories and not term <= INCIDENTAL - STEPS]
    return categories, {next((kinds for kinds in _ALIKE if term <= kinds), term) for term in others}
