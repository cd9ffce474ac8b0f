"""Looking into the report of a campaign."""

import re
import subprocess


def new_findings(report):
    """What a subscript does to memory may show in any later call, so only its steady findings are held to the list."""
    new = [one for one in report["findings"] if not one["known"] and not (one["op"] == "subscript" and one["flaky"])]
    return [(one["api"], one["pass"], one["trigger"]) for one in new]


def finding_with(report, api, *features, phase="forward"):
    """The first finding that showed on a minimal case with all these features."""
    found = [
        finding
        for finding in report["findings"]
        for one in (finding, *finding["duplicates"])
        if (one["api"], one["pass"]) == (api, phase) and set(features) <= set(one["features"])
    ]
    assert found, [(one["api"], one["pass"], one["trigger"]) for one in report["findings"]]
    return found[0]


def behaviours(report, api):
    (result,) = [one for one in report["results"] if one["api"] == api]
    return {one["topic"]: one["behaviour"] for one in result["observations"]}


def assert_reproduces(python, folder, finding):
    """A script that is itself broken also exits 1, so it must name this failure."""
    command = [python, folder / finding["reproducer"]]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=180)
    assert done.returncode == 1, done.stdout + done.stderr
    assert re.search(_how_it_fails(finding), done.stderr), done.stderr


def _how_it_fails(finding):
    if finding["symptom"] in ("error", "refused_dtype"):
        return re.escape(finding["message"].partition(":")[0]) + ": "
    if finding["symptom"] == "accepted":
        return "expected an error, got "
    killed = "the child process failed"
    if finding["actual"] is None and finding["symptom"] == "wrong":
        return killed
    wrong = r"AssertionError: (expected (shape|dtype)? ?|\nArrays are not equal|\nNot equal to tolerance|no update has)"
    return f"{wrong}|{killed}" if finding["damages_memory"] else wrong
