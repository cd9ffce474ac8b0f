"""Telling whether a diagnosis is news, or one more view of a cause that is already reported."""

from xcheck.campaign.triage import Diagnosis
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, LARGE, Features, with_kinds

_VIEWS_OF_ONE_GAP = 2
# One cause readily shows as any member of such a set.
_ALIKE = (
    with_kinds([f"size>={LARGE}"]),
    with_kinds(["outside_index"]) - with_kinds(["huge_index"]),
    with_kinds(["huge_index"]),
)


def is_new_cause(diagnosis: Diagnosis, earlier: list[Diagnosis]) -> bool:
    gap = missing_check(diagnosis)
    if gap is not None and sum(missing_check(one) == gap for one in earlier) >= _VIEWS_OF_ONE_GAP:
        return False
    return not any(_same_cause(one, diagnosis) for one in earlier)


def missing_check(diagnosis: Diagnosis) -> Condition | None:
    """What should have been refused, if the failure needs that. All that goes wrong then has the one cause."""
    about = diagnosis.ruling.about if diagnosis.ruling.status == "unsupported" else None
    return about if about and not set(about.terms).isdisjoint(diagnosis.trigger.terms) else None


def _blurred(term: Features) -> Features:
    return next((kinds for kinds in _ALIKE if term <= kinds), term)


def _same_cause(earlier: Diagnosis, later: Diagnosis) -> bool:
    """Whether two triggers differ only as two samples of one may: by incidental features, or in one category."""

    def split(trigger: Condition) -> tuple[set[Features], set[Features]]:
        categorical = {term for term in trigger.terms if term <= CATEGORICAL}
        return categorical, {_blurred(term) for term in set(trigger.terms) - categorical if not term <= INCIDENTAL}

    (categories, features), (other_categories, other_features) = split(earlier.trigger), split(later.trigger)
    differing = {name.partition("=")[0] for term in categories ^ other_categories for name in term}
    telling = any(not term <= with_kinds(["derivative"]) for term in features)
    same_features = earlier.failure.family == later.failure.family and features == other_features
    return same_features and len(differing) <= telling and "reduce" not in differing
