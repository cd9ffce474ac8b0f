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


def _what_went_wrong(finding: Finding) -> str:
    what = _DERIVATIVES.get(finding.phase, "result")
    if finding.symptom == "missing":
        return f"missing {what}"
    if finding.symptom == "refused_dtype":
        return "refuses a documented dtype"
    if finding.kind != "gradient":
        return _KINDS[finding.kind]
    if finding.symptom == "wrong":
        return f"wrong {what}" if finding.actual is not None else f"{what} crashes"
    return f"{what} {'hangs' if finding.symptom == 'hang' else 'raises'}"
