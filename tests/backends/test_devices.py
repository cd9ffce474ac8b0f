"""No GPU is needed: a second CPU device takes the same path through the adapters."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from conftest import ROOT

import xcheck as api
from xcheck.backends.backend import resolve
from xcheck.backends.process import Host
from xcheck.errors import BackendError
from xcheck.execute.runner import Runner
from xcheck.execute.unit import Unit
from xcheck.reproduce.script import reproducer
from xcheck.subject.failure import Failure
from xcheck.triage.confirm import Triage
from xcheck.triage.examples import stored_case
from xcheck.triage.finding import describe

APIS = {"torch": "torch.gather", "tensorflow": "tf.gather", "paddle": "paddle.gather_nd", "mxnet": "mxnet.nd.pick"}
TWO_CPUS = """
import tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""
# As a Triton kernel does, this gather goes by the current device and not by that of its operands.
ON_THE_CURRENT_DEVICE = """
import torch
current, right = [], torch.gather
torch.cpu.set_device = current.append
torch.gather = lambda *arguments: right(*arguments) if current == ["cpu:0"] else 1 / 0
"""
DRIVER = """
import os
IMPORT_STARTS_DRIVER = True
IMPORTER = os.getpid()
SETTINGS = []
def to_tensor(array, device):
    assert os.getpid() == IMPORTER, "a driver does not survive a fork"
    return array
def change_setting():
    SETTINGS.append(True)
def crash_if_set(data, indices):
    return os.abort() if SETTINGS else data[indices]
"""
PLUGINS = {"tensorflow": TWO_CPUS, "torch": ON_THE_CURRENT_DEVICE}


@pytest.mark.parametrize("name", APIS)
def test_a_device_that_is_not_there_is_an_error(xcheck, python_of, tmp_path, name):
    backend = f"{name}={python_of(name)}"
    done = xcheck("run", "-b", backend, "--api", APIS[name], "--device", "cuda:99", "--out", tmp_path, status=2)
    assert "cannot run on cuda:99" in done.stderr
    assert "nvidia-smi" in done.stderr and f"-b {name}=PATH/bin/python" in done.stderr


@pytest.mark.parametrize("isolate", [True, False])
def test_check_names_the_remedy_for_a_missing_device(isolate):
    def transfer(array):
        raise RuntimeError("found no driver")

    framework = api.Framework(transfer, np.asarray)
    with pytest.raises(BackendError, match=r"(?s)found no driver.*nvidia-smi"):
        api.check(lambda data, indices: data[indices], "take", framework=framework, device="cuda", isolate=isolate)


def test_a_gpu_build_that_does_not_load_says_what_the_system_needs(tmp_path):
    (tmp_path / "adapter.py").write_text("import ctypes\nctypes.CDLL('libcudnn.so.0')")
    backend = replace(resolve("mxnet@1.9.1", "cuda"), python=sys.executable, adapter=tmp_path / "adapter.py")
    with pytest.raises(BackendError, match=r"(?s)libcudnn.*cuDNN 8 and NCCL 2"):
        Host(backend)


@pytest.mark.slow
def test_make_test_gpu_fails_without_a_gpu(libraries_python):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "MAKE"))}
    command = ["make", "test-gpu", f"PYTHON={libraries_python}", "PYTEST_ARGS=-k jax"]
    done = subprocess.run(command, cwd=ROOT, env=env | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert done.returncode == 2 and " passed" not in done.stdout
    assert "jax cannot run on cuda" in done.stdout and "nvidia-smi" in done.stdout


@pytest.mark.parametrize(
    ("name", "device"), [("torch", "cpu:0"), ("tensorflow", "cpu:1"), ("paddle", "CPU"), ("mxnet", "cpu:1")]
)
def test_another_device_name_is_passed_through(xcheck, python_of, tmp_path, name, device):
    (tmp_path / "plugin.py").write_text(PLUGINS.get(name, ""))
    backend = f"{name}={python_of(name)}"
    options = ["--api", APIS[name], "--device", device, "--import", "plugin", "--cases", 20, "--size", "small"]
    done = xcheck("run", "-b", backend, *options, "--out", tmp_path / "r", env=os.environ | {"PYTHONPATH": tmp_path})
    assert done.returncode in (0, 1) and "ZeroDivisionError" not in done.stdout, done.stdout + done.stderr
    (result,) = json.loads((tmp_path / "r" / "report.json").read_text())["results"]
    assert (result["device"], result["cases"]) == (device, 20)
    assert result["gradients"] > 0


def test_a_result_from_another_device_ends_the_run(xcheck, python_of, tmp_path):
    (tmp_path / "strays.py").write_text(
        "import mxnet as mx\npick = mx.nd.pick\nmx.nd.pick = lambda *a, **k: pick(*a, **k).as_in_context(mx.cpu(0))"
    )
    options = ["--api", "mxnet.nd.pick", "--device", "cpu:1", "--import", "strays", "--out", tmp_path / "r"]
    done = xcheck("run", "-b", f"mxnet={python_of('mxnet')}", *options, env=os.environ | {"PYTHONPATH": tmp_path})
    assert done.returncode == 2
    assert "a result is on cpu(0)" in done.stderr


@pytest.mark.parametrize(
    ("label", "requirement"),
    [
        ("tensorflow@2.22.1", "tensorflow[and-cuda]==2.22.1"),
        ("paddle@2.6.2", "paddlepaddle-gpu==2.6.2"),
        ("mxnet@1.9.1", "mxnet-cu117==1.9.1"),
    ],
)
def test_a_gpu_gets_a_build_of_its_own(label, requirement):
    on_gpu, on_cpu = resolve(label, "cuda:1").environment, resolve(label).environment
    assert requirement in on_gpu.requirements
    assert on_gpu.folder != on_cpu.folder


def test_a_gpu_build_that_cannot_be_installed_is_asked_for():
    with pytest.raises(BackendError, match="-b paddle=PATH/bin/python"):
        resolve("paddle@3.3.1", "cuda")


def asserting_take(log, is_refused):
    """A take and its framework. Like a CUDA context, they stay spoiled for as long as their process lives."""
    asserted = []

    def transfer(array, device=None):
        if asserted:
            raise RuntimeError("device-side assert triggered")
        return np.asarray(array)

    def take(data, indices):
        if is_refused(indices, len(data)).any():
            asserted.append(True)
            with log.open("a") as file:
                file.write("!")
        return transfer(data[indices])

    where = {"dtype": ["float32"], "index_dtype": ["int64"]}
    return take, {"framework": api.Framework(transfer, transfer), "device": "cuda", "where": where, "cases": 600}


def test_a_new_process_takes_over_after_an_error_that_spoils_the_device(tmp_path):
    take, options = asserting_take(tmp_path / "asserts", lambda indices, n: (indices < -n) | (indices >= n))
    checked = api.check(take, "take", outside="raises", **options)
    assert checked.cases == 600
    assert not checked.refused
    assert checked.features["outside_index"] > 1
    assert len((tmp_path / "asserts").read_text()) < 8


def test_an_index_that_cost_the_probes_a_worker_is_not_sent_again(tmp_path):
    take, options = asserting_take(tmp_path / "asserts", lambda indices, n: (indices < 0) | (indices >= n))
    assert api.check(take, "take", like="torch.index_select", **options).cases == 600
    assert (tmp_path / "asserts").read_text() == "!!!"  # negative, past the end, and before the start


def test_a_bug_that_spoils_the_device_is_diagnosed_with_few_workers(tmp_path):
    take, options = asserting_take(tmp_path / "asserts", lambda indices, n: indices < 0)
    with pytest.raises(api.Mismatch) as caught:
        api.check(take, "take", without=["outside_index"], **options)
    assert [one.trigger for one in caught.value.findings] == [["negative_index"]]
    assert len((tmp_path / "asserts").read_text()) < 40


def test_a_library_that_starts_the_driver_is_not_imported_before_a_fork(tmp_path, monkeypatch):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "kernels.py").write_text("import os\nIMPORTER = os.getpid()")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")

    def take(data, indices):
        assert os.getpid() == __import__("kernels").IMPORTER, "a driver does not survive a fork"
        return data[indices.astype(int)]

    framework = api.Framework(np.asarray, np.asarray)
    assert api.check(take, "take", framework=framework, device="cuda", cases=5).cases == 5


def test_a_worker_and_a_reproducer_start_their_own_driver_and_run_the_setup(tmp_path):
    backend = resolve("numpy")
    (tmp_path / "adapter.py").write_text(backend.adapter.read_text() + DRIVER)
    backend = replace(backend, adapter=tmp_path / "adapter.py")
    take = msgspec.structs.replace(backend.dialect.apis["numpy.take"], call="crash_if_set", setup="change_setting")
    with Runner(Unit(backend, take, "cuda")) as runner:
        case = runner.subject.load(stored_case({"data": [1], "indices": [0]}), tmp_path)
        diagnosis = Triage(runner, Failure("forward", "wrong", "crash", lethal=True)).confirm(case)
        (tmp_path / "script.py").write_text(reproducer(diagnosis, describe(diagnosis, runner)[0], runner))
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert "the child process failed" in done.stderr
