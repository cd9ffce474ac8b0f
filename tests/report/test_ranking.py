"""The worst findings come first in every format, and a run prints only a few of the known ones."""

import json

import pytest
from report_samples import rendered

PLACE = {"backend": "b", "version": "1", "device": "cpu", "mode": "eager", "api": "b.take", "op": "take"}
CASE = {"op": "take", "data": [2.0], "indices": [0]}
VALUE = {"dtype": "float32", "shape": [1], "values": [3.0]}
WORST_FIRST = {
    "new": ("error", {"kind": "rejects_valid", "symptom": "error", "known": False}),
    "plain": ("silent", {"kind": "value", "actual": VALUE, "trigger": ["duplicate_index"]}),
    "stray": ("memory", {"kind": "stray_write", "trigger": ["negative_index", "rank>=2"]}),
    "exotic": ("silent", {"kind": "value", "actual": VALUE, "trigger": ["nan"]}),
    "mistake": ("silent", {"kind": "accepts_invalid", "symptom": "accepted", "trigger": ["outside_index"]}),
    "backward": ("crash", {"kind": "gradient", "pass": "backward", "damages_memory": True}),
    "hang": ("crash", {"kind": "hang", "symptom": "hang", "trigger": ["empty"]}),
    "raises": ("error", {"kind": "rejects_valid", "symptom": "error", "trigger": ["empty"]}),
    "dtype": ("error", {"kind": "rejects_valid", "symptom": "refused_dtype"}),
}


@pytest.fixture
def report():
    usual = PLACE | {"case": CASE, "trigger": [], "known": True}
    return {"format": 1, "findings": [usual | own | {"id": name} for name, (_, own) in reversed(WORST_FIRST.items())]}


def test_a_report_without_severities_gets_them_and_is_ranked(report, tmp_path):
    findings = json.loads(rendered(tmp_path, report, "json"))["findings"]
    assert [(one["id"], one["severity"]) for one in findings] == [(name, own[0]) for name, own in WORST_FIRST.items()]


def test_every_finding_says_what_was_expected(report, tmp_path):
    assert rendered(tmp_path, report, "terminal").count(" expected ") == len(WORST_FIRST)
    assert rendered(tmp_path, report, "markdown").count("**Expected:** ") == len(WORST_FIRST)


def test_one_finding_as_a_bug_report(report, tmp_path, xcheck):
    (tmp_path / "report.json").write_text(json.dumps(report))
    text = xcheck("report", tmp_path, "mist", "--format", "markdown", status=0).stdout
    assert text.count("## ") == 1 and "**Expected:** an error" in text and "b 1, on cpu" in text
    assert "unknown finding" in xcheck("report", tmp_path, "zzz", status=2).stderr


def test_only_the_worst_known_findings_follow_the_new_ones(report, tmp_path, xcheck):
    for position, finding in enumerate(report["findings"]):
        finding["api"] = f"b.take{position}"
    (tmp_path / "report.json").write_text(json.dumps(report))
    lines = xcheck("merge", tmp_path, "--out", tmp_path / "merged", status=1).stdout.splitlines()
    assert [line.split()[-2] for line in lines if line.endswith(("(new)", "(known)"))] == list(WORST_FIRST)[:4]
    assert f"5 more known findings: xcheck report {tmp_path / 'merged'}" in lines
    assert lines[-1].startswith("9 bugs found, 1 new.")
