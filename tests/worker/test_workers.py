"""The state that a framework is in when it is tested."""

import mmap
import os
import subprocess

import numpy as np
import pytest

import xcheck
from xcheck.backends.loading import ADAPTERS, load_dialect
from xcheck.reproduce.source import quote

COUNT_THREADS = """
import os, mxnet
native = mxnet.nd.take
def take(*arguments):
    out = native(*arguments)
    out.wait_to_read()
    with open("threads", "a") as log:
        print(len(os.listdir("/proc/self/task")), file=log)
    return out
mxnet.nd.take = take
"""
# Ends the process at the framework's import, so that nothing can be sent even if the test fails.
STOP_AT_IMPORT = """
import os, sys
class Finder:
    def find_spec(name, path, target=None):
        if name == {module!r}:
            print(os.environ.get({variable!r}), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Finder)
"""


def test_mxnet_has_the_threads_that_were_asked_for(xcheck, tmp_path):
    (tmp_path / "plugin.py").write_text(COUNT_THREADS)
    bench = ("bench", "-bmxnet", "--api=nd.take", "-wembedding", "--size=small", "--rounds=1", "--import=plugin")
    most = {}
    for threads in (1, 3):
        xcheck(*bench, "--threads", threads, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, status=0)
        most[threads] = max(map(int, (tmp_path / "threads").read_text().split()))
    assert most[3] >= most[1] + 2


@pytest.mark.parametrize(
    ("backend", "module", "variable", "off"),
    [
        ("onnxruntime", "onnxruntime", "ORT_DISABLE_TELEMETRY", "1"),
        ("torch-onnx", "onnxruntime", "ORT_DISABLE_TELEMETRY", "1"),
        ("tensorflow-litert", "tensorflow", "ENABLE_RUNTIME_UPTIME_TELEMETRY", "0"),
        ("tensorflow", "tensorflow", "ENABLE_RUNTIME_UPTIME_TELEMETRY", "0"),
        ("jax", "jax", "ENABLE_RUNTIME_UPTIME_TELEMETRY", "0"),
    ],
)
def test_telemetry_is_off_before_the_import_in_workers_and_reproducers(python_of, backend, module, variable, off):
    dialect = load_dialect(backend)
    files, stop = (*dialect.inherited, dialect.adapter), STOP_AT_IMPORT.format(module=module, variable=variable)
    env = {name: value for name, value in os.environ.items() if name != variable}
    in_worker = "import runpy\n" + "\n".join(f"runpy.run_path({str(file)!r})" for file in files)
    for code in (in_worker, "\n".join(quote(files, ["version"]))):
        assert subprocess.check_output([python_of(backend), "-c", stop + code], env=env, text=True).strip() == off


def test_openvino_never_loads_its_telemetry(python_of):
    runtime = ADAPTERS / "runtimes" / "openvino.py"
    code = f"import runpy, sys; runpy.run_path({str(runtime)!r}); import openvino.tools.ovc; print(*sys.modules)"
    loaded = subprocess.check_output([python_of("openvino"), "-c", code], text=True).split()
    assert "openvino.tools.ovc" in loaded and not [name for name in loaded if name.startswith("openvino_telemetry.")]


def test_memory_that_earlier_calls_kept_fails_no_later_one():
    kept = []

    def kernel(data, indices):
        kept.append(mmap.mmap(-1, 2**26, mmap.MAP_PRIVATE))  # as a compiler keeps programs and their threads
        return np.asarray(data[indices.astype(np.int64)])

    assert xcheck.check(kernel, "take", cases=300, size="small").cases >= 300
