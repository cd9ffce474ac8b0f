import json
import os
from itertools import product

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from xcheck.backends.loading import load_dialect
from xcheck.history.bisect import Outcome, find_edge
from xcheck.history.releases import list_releases

# Stands for a bug that came in NumPy 2.2.5 and went in 2.3.0.
PLUGIN = """
import numpy
native = numpy.take_along_axis
def take_along_axis(data, indices, axis):
    assert axis >= 0 or not "2.2.5" <= numpy.__version__ < "2.3.0"
    return native(data, indices, axis)
numpy.take_along_axis = take_along_axis
"""


@pytest.fixture(scope="module")
def gather_bug(campaign):
    folder, report = campaign("-b", "paddle@2.6.2", "--api", "paddle.gather")
    forward = [one for one in report["findings"] if one["pass"] == "forward" and "negative_axis" in one["trigger"]]
    return folder, forward[0]["id"]


def test_the_release_that_fixed_a_negative_axis_in_paddle_is_named(xcheck, gather_bug):
    shown = xcheck("bisect", *gather_bug, "--to", "3.0.0", "--from", "2.6.2", status=0).stdout
    assert "Fixed in paddle 3.0.0. 2.6.2 fails." in shown


def test_both_ends_are_found_and_nothing_is_left_on_the_disk(xcheck, tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    options = ("-bnumpy@2.2.5", "--api=numpy.take_along_axis", "--cases=300", "--import=plugin")
    xcheck("run", *options, "--out", tmp_path / "out", env=environment, status=1)
    (finding,) = json.loads((tmp_path / "out" / "report.json").read_text())["findings"]
    before = set((tmp_path / "cache").glob("*/*/*"))
    releases = [f"--release={one}" for one in ("2.2.4", "2.2.99", "2.3.0")]
    done = xcheck("bisect", tmp_path / "out", finding["id"], *releases, "--import=plugin", env=environment, status=0)
    shown = " ".join(done.stdout.split())
    assert "Came in numpy 2.2.5. 2.2.4 passes." in shown
    assert "2.2.99 skipped could not install" in shown and "Fixed in numpy 2.2.99 or 2.3.0." in shown
    assert "Installed 2 environments of up to" in shown
    assert {path for path in (tmp_path / "cache").glob("*/*/*") if "xcheck/envs" in str(path)} <= before
    unplanted = xcheck("bisect", tmp_path / "out", finding["id"], *releases, env=environment, status=2)
    assert "passes on the release 2.2.5" in unplanted.stderr


def test_releases_are_listed_within_bounds():
    releases = list_releases(load_dialect("numpy"), "cpu", SpecifierSet(">=2.2.4,<=2.3.0"), prereleases=False)
    assert list(map(str, releases)) == ["2.2.4", "2.2.5", "2.2.6", "2.3.0"]


def test_the_edge_is_found_wherever_it_is_and_whatever_is_skipped():
    releases = [Version(str(number)) for number in range(1, 7)]
    for fixed, skips in product(range(1, 8), product([False, True], repeat=6)):
        states = {
            release: "skipped" if skip else "passes" if release.major >= fixed else "fails"
            for release, skip in zip(releases, skips, strict=True)
        }
        tried = []

        def attempt(release, states=states, tried=tried):
            tried.append(release)
            return Outcome(release, states[release])

        edge = find_edge(Version("0"), releases, attempt)
        assert edge.fails == max((one for one in releases if states[one] == "fails"), default=Version("0"))
        assert edge.passes == min((one for one in releases if states[one] == "passes"), default=None)
        assert edge.unknown == [one for one in releases if edge.fails < one < (edge.passes or Version("9"))]
        assert len(tried) == len(set(tried)) <= (6 if any(skips) else 4)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--from", "soon"], "'soon' is not a version number"),
        (["--from", "3.0.0"], "must take in 2.6.2"),
        (["--release", "2.6.2"], "no other release"),
    ],
)
def test_bad_bounds_are_named(xcheck, gather_bug, options, said):
    assert said in xcheck("bisect", *gather_bug, *options, status=2).stderr


def test_an_id_must_name_one_finding(xcheck, gather_bug):
    assert "unknown finding" in xcheck("bisect", gather_bug[0], "zzz", status=2).stderr
    assert "does not name one finding" in xcheck("bisect", gather_bug[0], "", status=2).stderr
