import re
from functools import partial
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from report_samples import RUN, SPELLED_OUT, hostile, rendered, timing, with_one_new

from xcheck.report.text import duration_text

FORMATS = ["terminal", "markdown", "html", "junit", "summary"]


@pytest.fixture
def report(campaign):
    return with_one_new(campaign(*RUN)[1])


@pytest.fixture
def render(tmp_path):
    return partial(rendered, tmp_path)


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


@pytest.mark.parametrize(
    "name, format_name", [("report.html", "html"), ("junit.xml", "junit"), ("summary.md", "summary")]
)
def test_a_saved_file_comes_from_report_json_alone(campaign, render, name, format_name):
    folder, report = campaign(*RUN)
    assert render(report, format_name) == (folder / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("format_name", FORMATS)
def test_hostile_text_stays_text(report, render, format_name):
    text = render(hostile(report), format_name)
    assert all(char.isprintable() or char == "\n" for char in text)
    if format_name == "junit":
        failure = ElementTree.fromstring(text).find(".//failure")
        assert "</script><img" in failure.get("message") and SPELLED_OUT in failure.text
    elif format_name == "terminal":
        assert "[bold red]X[/]" in text and SPELLED_OUT in text
    else:
        page = text if format_name == "html" else as_html(text)
        assert "&lt;/script&gt;&lt;img" in page and SPELLED_OUT in page and "{{7*7}}" in page
        assert "<img" not in page and 'href="javascript' not in page
        assert page.count("</script>") == (format_name == "html")


def test_a_colour_terminal_gets_no_escape_code_but_colours(report, render):
    text = render(hostile(report), "terminal", FORCE_COLOR="1", TERM="xterm", NO_COLOR=None)
    assert "\x1b[" in text and "\x1b" not in re.sub(r"\x1b\[[\d;]*m", "", text)


def test_piped_output_fits_80_columns_and_has_no_trailing_blanks(report, render):
    report["results"] += [report["results"][0] | {"backend": f"framework{n}", "mode": "compiled"} for n in range(10)]
    report["findings"][0]["message"] = "an error " * 10 + "x" * 100
    lines = render(report, "terminal").splitlines()
    paths = ("  python ", "Report: ")  # never broken, so that they can be copied
    assert [line for line in lines if line != line.rstrip() or (len(line) > 80 and not line.startswith(paths))] == []
    assert all(f"framework{n}" in "".join(lines) for n in range(10))
    assert lines[-1].startswith(f"{len(report['findings'])} bugs found, 1 new.")


def test_a_finding_in_the_terminal(report, render, tmp_path):
    def operand(*values):
        return {"dtype": "float32", "shape": [len(values)], "values": list(values)}

    case = {"op": "put_along_axis", "attrs": {"reduce": "mul"}, "data": [2.0], "indices": [0], "updates": [0.0]}
    place = {"backend": "paddle", "version": "3.3.1", "device": "cpu", "mode": "eager", "api": "paddle.put_along_axis"}
    bug = {
        "id": "7c41e0",
        "op": case["op"],
        "kind": "gradient",
        "pass": "backward",
        "output": "updates",
        "known": True,
    }
    bug |= {"trigger": ["reduce=mul", "zero_factor"], "when": "reduce=mul, a zero factor", "wrong": [0]}
    bug |= {"case": case | {"cotangent": [1.0]}, "expected": operand(2.0), "actual": operand("nan")}
    report["findings"] = [place | bug | {"agree": ["torch.scatter_reduce"], "reproducer": "reproducers/7c41e0.py"}]
    assert render(report, "terminal").split("\n\n")[1].splitlines() == [
        "paddle 3.3.1 · paddle.put_along_axis · wrong gradient      silent 7c41e0 (known)",
        "  when       reduce=mul, a zero factor",
        "  data [2.]   indices [0]   updates [0.]   cotangent [1.]",
        "  d/updates  expected [2.]   got [nan]",
        "  agree with the spec: torch.scatter_reduce",
        f"  python {tmp_path}/reproducers/7c41e0.py",
    ]
    report["findings"][0].update(expected=operand(*[1.0] * 200), actual=operand(*[1.0] * 199, 7.0), wrong=[199])
    assert "wrong at   [199] is 7. for 1." in render(report, "terminal")


def test_a_bug_report_holds_the_reproducer_as_it_is(report, render):
    report["findings"][1]["link"] = "https://example.org/issues/1"
    markdown = render(report, "markdown")
    scripts = [token.content for token in MarkdownIt().parse(markdown) if token.info == "python"]
    assert [script.strip() for script in scripts] == [finding["script"].strip() for finding in report["findings"]]
    assert '<a href="https://example.org/issues/1">' in as_html(markdown)


def test_junit_fails_the_apis_with_new_findings(report, render):
    def failed():
        root = ElementTree.fromstring(render(report, "junit"))
        assert int(root.get("tests")) == len(report["results"]) == sum(int(suite.get("tests")) for suite in root)
        names = {case.get("name") for case in root.iter("testcase") if case.find("failure") is not None}
        assert int(root.get("failures")) == len(names) and root.get("errors") == "0"
        return names

    assert failed() == {report["findings"][0]["api"]}
    report["settings"]["strict"] = True
    assert failed() == {one["api"] for finding in report["findings"] for one in (finding, *finding["duplicates"])}


@pytest.mark.parametrize("change", [{"complete": False}, {"results": []}])
def test_a_run_that_was_cut_short_or_checked_nothing_is_not_green(report, render, change):
    report |= {"findings": []} | change
    assert ElementTree.fromstring(render(report, "junit")).get("errors") == "1"
    assert '<header class="unchecked">' in render(report, "html")


def test_the_summary_stays_short(report, render):
    report["findings"] *= 300
    page = as_html(summary := render(report, "summary"))
    assert summary.startswith(f"## xcheck: {len(report['findings']):,} bugs found, 300 new") and len(summary) < 60_000
    assert "<strong>300 new</strong>" in page and "The full report has 190 more." in page


def test_two_builds_of_one_release_keep_their_own_columns(report, render):
    first = report["results"][0]
    report["results"].append(first | {"label": "torch=build/bin/python"})
    assert f"| torch {first['version']} \\#2 |" in render(report, "summary")


def test_a_bench_report(render):
    wrong = timing("paddle", 0, skipped="wrong value", wrong=True)
    report = {"format": 1, "timings": [timing(), timing("jax", 25e-6), wrong, timing("tvm", 0, skipped="no gradient")]}
    summary = render(report, "summary")
    assert "2 timings, 1 failed" in summary and "| 1.00 ms | 25.0 µs | **failed** | - |" in summary
    root = ElementTree.fromstring(render(report, "junit"))
    assert [root.get(count) for count in ("tests", "failures", "skipped")] == ["4", "1", "1"]


def test_durations_have_three_digits():
    texts = map(duration_text, [0.9996e-3, 9.996e-6, 0.1, 1.234, 5e-7])
    assert list(texts) == ["1.00 ms", "10.0 µs", "100 ms", "1.23 s", "500 ns"]
