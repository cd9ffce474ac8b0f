"""The docs' examples run, their links lead somewhere, and the generated pages are current."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:(\S+\.json)`?:\n\n)?^```(\w+)\n(.*?)^```", re.S | re.M)
RUNNABLE = [page for page in PAGES if re.search(r"^```(python|console)$", page.read_text(), re.M)]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, xcheck, tmp_path):
    """`python` blocks make up one script. In `console` blocks each xcheck command must exit 0, or as it says."""
    script, commands = [], []
    for name, language, text in BLOCK.findall(page.read_text()):
        if named := re.match(r"# file: (\S+)", text):
            (tmp_path / named[1]).write_text(text)
        elif name and language == "json":
            (tmp_path / name.strip("`")).write_text(text)
        elif language == "python":
            script.append(text)
        elif language == "console":
            commands += re.findall(r"^\$ xcheck (.*?)(?:# exits (\d).*)?$", text, re.M)
    assert script or commands
    (tmp_path / "example.py").write_text("\n".join(script))
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for command, status in commands:
        xcheck(*shlex.split(command), cwd=tmp_path, status=int(status or 0))


def test_the_readme_s_test_passes_and_fails_readably_with_a_bug(libraries_python, tmp_path):
    (example,) = [text for _, language, text in BLOCK.findall(PAGES[0].read_text()) if "def test_" in text]
    (tmp_path / "test_right.py").write_text(example)
    (tmp_path / "test_wrong.py").write_text(example.replace("accumulate=True", "accumulate=False"))
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [libraries_python, "-m", "pytest", "--xcheck-cases", "300"]
    output = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output and re.search(r"expected \[\d+\.\] +got \[\d+\.\]", output), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], anchor


@pytest.mark.parametrize(("page", "name"), [("ops.md", []), ("features.md", ["features"])])
def test_generated_pages_are_current(xcheck, page, name):
    assert (ROOT / "docs" / page).read_text() == xcheck("spec", "--markdown", *name).stdout, "run `make docs`"


def test_the_reference_report_opens(xcheck):
    assert "bugs found, none new" in xcheck("report", ROOT / "reports" / "reference", status=0).stdout
