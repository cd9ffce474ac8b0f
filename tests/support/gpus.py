"""The frameworks of this interpreter that `make test-gpu` runs. Nothing is installed."""

from functools import cache
from importlib.util import find_spec

import pytest

from xcheck.backends.backend import resolve
from xcheck.backends.process import START_SECONDS, close_hosts, host_for, target_of
from xcheck.cli import COULD_NOT
from xcheck.errors import BackendError

FRAMEWORKS = ("torch", "jax", "cupy")


@cache
def require_gpu(name):
    """Skips the test if the framework is not installed. Without a GPU the whole run fails, since a skip looks green."""
    if not any(map(find_spec, FRAMEWORKS)):
        remedy = "Name an interpreter that has one: make test-gpu PYTHON=PATH/bin/python"
        pytest.exit(f"none of {', '.join(FRAMEWORKS)} is installed. {remedy}", COULD_NOT)
    if not find_spec(name):
        pytest.skip(f"{name} is not installed")
    try:
        host_for(resolve(name)).worker(target_of("version", "cuda")).list_names("devices", START_SECONDS)
    except BackendError as error:
        pytest.exit(f"these tests need a GPU, and {error}", COULD_NOT)
    finally:
        close_hosts()
