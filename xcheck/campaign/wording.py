"""The words for a finding, shared by every format."""

from xcheck.campaign.model import Finding

_KINDS = {
    "value": "wrong value",
    "shape": "wrong shape",
    "dtype": "wrong dtype",
    "rejects_valid": "rejects valid input",
    "accepts_invalid": "accepts invalid input",
    "mutation": "changes its input",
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
    if finding.kind != "gradient":
        return _KINDS[finding.kind]
    what = _DERIVATIVES.get(finding.phase, "gradient")
    if finding.symptom == "wrong":
        return f"wrong {what}" if finding.actual is not None else f"{what} crashes"
    return f"{what} {'hangs' if finding.symptom == 'hang' else 'raises'}"
