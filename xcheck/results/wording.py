"""The words for a finding, shared by every format."""

from xcheck.results.schema import Finding

_KINDS = {
    "value": "wrong value",
    "shape": "wrong shape",
    "dtype": "wrong dtype",
    "rejects_valid": "rejects valid input",
    "accepts_invalid": "accepts invalid input",
    "mutation": "changes its input",
    "stray_write": "writes out of bounds",
    "crash": "crash",
    "hang": "hang",
}
_DERIVATIVES = {
    "backward": "gradient",
    "second_backward": "gradient in a second backward pass",
    "forward_mode": "forward-mode derivative",
    "second_order": "second-order derivative",
}


def headline(finding: Finding) -> str:
    return _what_went_wrong(finding) + ("" if finding.confirmed else ", unconfirmed")


def expectation(finding: Finding) -> str:
    """What should have happened, for a finding that has no expected value."""
    if finding.kind == "stray_write":
        return "no write outside the operands"
    if finding.symptom == "mutation":
        return f"{finding.output} as it was"
    if finding.symptom == "accepted":
        return "an error"
    if finding.symptom in ("error", "refused_dtype", "missing"):
        return f"a {_DERIVATIVES.get(finding.phase, 'result')}"
    return f"a {_DERIVATIVES.get(finding.phase, 'result')} or an error"


def _what_went_wrong(finding: Finding) -> str:
    what = _DERIVATIVES.get(finding.phase, "result")
    if finding.symptom == "missing":
        return f"missing {what}"
    if finding.symptom == "refused_dtype":
        return "refuses a documented dtype"
    if finding.kind != "gradient":
        return _KINDS[finding.kind]
    if finding.symptom == "wrong":
        return f"{what} crashes" if finding.crashes else f"wrong {what}"
    return f"{what} {'hangs' if finding.symptom == 'hang' else 'raises'}"
