"""The pytest plugin, and `check` inside other people's projects."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from conftest import ROOT

VENDOR = """
import os
import numpy as np

right = np.put_along_axis
def put_along_axis(data, indices, updates, axis):
    if not (axis < 0 or data.dtype.name == os.environ.get("ALSO")):
        right(data, indices, updates, axis)
np.put_along_axis = put_along_axis
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(*arguments, python=sys.executable, status=None, **variables):
        command = [python, "-m", "pytest", "-ra", *map(str, arguments)]
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        env |= {"PYTHONPATH": str(tmp_path), "COLUMNS": "200", **variables}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_a_project_that_does_not_use_it_pays_nothing(tmp_path, run_pytest):
    (tmp_path / "test_plain.py").write_text(
        "import sys\n"
        "def test_plain():\n"
        "    assert 'xcheck.testing.plugin' in sys.modules\n"
        "    assert {'numpy', 'hypothesis', 'msgspec', 'rich', 'click'}.isdisjoint(sys.modules)\n"
    )
    run_pytest("-p", "no:hypothesispytest", status=0)


def test_one_test_for_each_api_under_xdist(tmp_path, run_pytest):
    (tmp_path / "pyproject.toml").write_text('[tool.xcheck]\ncases = 60\nseed = 5\nout = "found"\nsize = "small"\n')
    output = run_pytest("--xcheck", "numpy", "-k", "along_axis or item", "-n", "2", "--junitxml", "junit.xml", status=0)
    names = {case.get("name") for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")}
    assert len(names) == 8 and "numpy.put_along_axis" in names and "480 cases checked" in output
    report = json.loads((tmp_path / "found" / "latest" / "report.json").read_text())
    assert report["seed"] == 5 and [result["cases"] for result in report["results"]] == [60] * 8
    assert "Did you mean 'numpy'" in run_pytest("--xcheck", "nunpy", status=4)


def test_known_is_xfail_new_still_fails_and_is_replayed_first(tmp_path, run_pytest):
    (tmp_path / "vendor.py").write_text(VENDOR)
    (tmp_path / "known.toml").write_text(
        '[[known]]\napi = "numpy.put_along_axis"\ntrigger = ["negative_axis"]\nreason = "The vendor knows."'
    )
    options = ("--xcheck", "numpy", "--xcheck-import", "vendor", "--xcheck-baseline", "known.toml", "-k", "along_axis")
    output = run_pytest(*options, "--xcheck-cases", "400", status=0)
    assert "1 passed" in output and "1 xfailed" in output and "The vendor knows." in output
    output = run_pytest(*options, "--xcheck-cases", "400", status=1, ALSO="float64")
    assert "dtype=float64" in output and "To reproduce it" in output
    output = run_pytest(*options, "--xcheck-cases", "1", "--lf", status=1, ALSO="float64")
    assert "1 failed" in output and "passed" not in output.splitlines()[-1]
    run_pytest(*options, "--xcheck-cases", "400", "--xcheck-update-baseline", ALSO="float64")
    run_pytest(*options, "--xcheck-cases", "400", status=0, ALSO="float64")


@pytest.mark.parametrize("import_mode", ["prepend", "importlib"])
def test_a_kernel_that_dies_fails_its_own_test_only(tmp_path, run_pytest, import_mode):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks" / "test_kernels.py").write_text(
        "import ctypes, numpy as np, xcheck\n"
        "def good(data, indices): return data[indices.astype(np.int64)]\n"
        "def bad(data, indices): return ctypes.string_at(0) if (indices < 0).any() else good(data, indices)\n"
        "def test_bad(): xcheck.check(bad, 'take')\n"
        "def test_good(): assert xcheck.check(good, 'take').cases == 150\n"
    )
    output = run_pytest("--xcheck-cases", "150", "--import-mode", import_mode, status=1)
    assert "1 failed, 1 passed" in output and "a negative index" in output and "Segmentation fault" in output


def test_the_seventh_op(run_pytest):
    assert "2 passed" in run_pytest(ROOT / "examples" / "seventh_op", "-p", "no:cacheprovider", status=0)


@pytest.mark.slow
def test_with_torch_keras_and_torch_geometric(run_pytest, libraries_python):
    files = ROOT / "examples" / "test_autograd_function.py", ROOT / "tests" / "with_libraries"
    output = run_pytest(*files, "-o", "python_files=*.py", "-p", "no:cacheprovider", python=libraries_python, status=0)
    assert "passed" in output and "skipped" not in output


@pytest.mark.slow
def test_the_kernels_in_triton_and_those_of_real_libraries(run_pytest, libraries_python):
    files = sorted((ROOT / "examples" / "kernels").glob("*.py"))
    output = run_pytest(*files, "-p", "no:cacheprovider", python=libraries_python, status=0, TRITON_INTERPRET="1")
    assert "7 passed" in output
