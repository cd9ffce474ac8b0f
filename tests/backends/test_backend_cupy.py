import pytest

from xcheck.backends.backend import resolve
from xcheck.backends.environments import Environment
from xcheck.backends.loading import load_dialect
from xcheck.backends.process import host_for


@pytest.fixture(scope="module")
def cupy():
    """The real CuPy, without the gigabytes of CUDA libraries that only a GPU would use."""
    version = load_dialect("cupy").file.version
    environment = Environment(f"cupy@{version}", (f"cupy-cuda13x=={version}",), "")
    environment.ensure(lambda line: None)
    return f"cupy={environment.python}"


def test_the_adapter_loads_and_has_every_call(cupy):
    backend = resolve(cupy)
    assert {api.call for api in backend.dialect.apis.values()} <= set(host_for(backend).info["functions"])


def test_a_missing_device_is_an_error(xcheck, cupy, tmp_path):
    done = xcheck("run", "-b", cupy, "--device", "cuda:99", "--out", tmp_path, status=2)
    assert "cannot run on cuda:99" in " ".join(done.stderr.split())


@pytest.mark.parametrize("named", [False, True])
def test_the_cpu_is_refused_with_the_remedy(xcheck, cupy, tmp_path, named):
    done = xcheck("run", "-b", cupy if named else "cupy", "--out", tmp_path, status=2)
    assert "--device cuda" in " ".join(done.stderr.split())
