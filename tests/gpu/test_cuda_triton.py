"""The examples in Triton pass on a GPU, and fail once a fault is planted in them."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import ROOT
from gpus import require_gpu

GATHER, CACHE = "triton_kernel.py", "kernels/paged_cache.py"
ATOMIC = "tl.atomic_add(cell, tl.load(picked + at, mask=inside), mask=inside)"
RACING = "tl.store(cell, tl.load(cell, mask=inside) + tl.load(picked + at, mask=inside), mask=inside)"


def run(folder, example, test, right="", wrong=""):
    require_gpu("torch")
    if not find_spec("triton"):
        pytest.skip("triton is not installed")
    source = (ROOT / "examples" / example).read_text()
    assert right in source
    (folder / "kernel.py").write_text(source.replace(right, wrong))
    command = [sys.executable, "-c", f"import kernel; kernel.{test}()"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_gather_passes(tmp_path):
    done = run(tmp_path, GATHER, "test_gather_rows")
    assert done.returncode == 0 and "cases=300" in done.stdout, done.stderr


def test_a_sum_that_is_not_atomic_fails(tmp_path):
    said = run(tmp_path, GATHER, "test_gather_rows", ATOMIC, RACING).stderr
    assert "Mismatch" in said and "wrong gradient" in said and "duplicate" in said, said


def test_the_cache_write_passes_past_32_bits(tmp_path):
    done = run(tmp_path, CACHE, "test_write_cache_past_32_bits")
    assert done.returncode == 0, done.stderr


def test_an_offset_in_32_bits_fails(tmp_path):
    said = run(tmp_path, CACHE, "test_write_cache_past_32_bits", "token).to(tl.int64)", "token).to(tl.int32)").stderr
    assert "Mismatch" in said and "2^31" in said, said


def test_a_write_to_the_padding_slot_hits_a_guard_band(tmp_path):
    said = run(tmp_path, CACHE, "test_write_cache", "if slot >= 0:", "if slot >= -1:").stderr
    assert "Mismatch" in said and "beside its cache" in said, said
