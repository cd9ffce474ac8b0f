"""The order in which every format lists findings."""

from xcheck.results.schema import Finding
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import GROUPS, with_kinds

_TIERS = {"silent": 0, "memory": 0, "crash": 1, "error": 2}
_MISTAKES = with_kinds(["invalid", "outside_index"])  # which a working program does not make
_EVERYDAY_DTYPES = {"dtype=float32", "dtype=int64", "index_dtype=int64"}
_EXOTIC = (
    with_kinds(["empty", "empty_tuple", "rank>=5", "order_matters", "list_item", "parting_ellipsis"])
    | with_kinds(["non_finite", "negative_zero", "wide_value", "subnormal", "extreme_value", "tie", "zero_factor"])
    | {name for name in GROUPS["attributes and dtypes"] if "dtype=" in name} - _EVERYDAY_DTYPES
    | set(GROUPS["layouts"])
)


def ranked(findings: list[Finding]) -> list[Finding]:
    """New ones first, then by severity, and ordinary inputs before exotic ones. Ties keep their order."""
    return sorted(findings, key=lambda one: (one.known, _TIERS[one.severity], not one.confirmed, *_rarity(one)))


def _rarity(finding: Finding) -> tuple[bool, bool, int]:
    terms = Condition.parse(finding.trigger).terms
    is_mistake = finding.symptom == "accepted" or bool(finding.missing_check) or any(one <= _MISTAKES for one in terms)
    oddities = sum(term <= _EXOTIC for term in terms) + (finding.phase not in ("forward", "backward"))
    return finding.symptom == "refused_dtype", is_mistake, 2 * oddities + len(terms)
