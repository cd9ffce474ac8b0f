"""examples/triton_kernel.py passes, and fails once its gradient can race."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import ROOT
from gpus import require_gpu

EXAMPLE = (ROOT / "examples" / "triton_kernel.py").read_text()
ATOMIC = "tl.atomic_add(cell, tl.load(picked + at, mask=inside), mask=inside)"
RACING = "tl.store(cell, tl.load(cell, mask=inside) + tl.load(picked + at, mask=inside), mask=inside)"


def check(source, folder):
    require_gpu("torch")
    if not find_spec("triton"):
        pytest.skip("triton is not installed")
    (folder / "kernel.py").write_text(source)
    command = [sys.executable, "-c", "import kernel; kernel.test_gather_rows()"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_example_passes(tmp_path):
    done = check(EXAMPLE, tmp_path)
    assert done.returncode == 0 and "cases=300" in done.stdout, done.stderr


def test_a_sum_that_is_not_atomic_fails(tmp_path):
    assert ATOMIC in EXAMPLE
    said = check(EXAMPLE.replace(ATOMIC, RACING), tmp_path).stderr
    assert "Mismatch" in said and "wrong gradient" in said and "duplicate" in said, said
