import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from xcheck.backends.backend import resolve
from xcheck.backends.environments import Environment

ROOT = Path(__file__).resolve().parents[1]
collect_ignore = ["gpu"]  # `make test-gpu` names it
LIBRARIES = (
    "torch==2.13.0",  # PyG needs torch.jit.script, which 2.16 no longer has
    "keras==3.16.0",
    "torch_geometric==2.8.1",
    "transformers",
    "scipy",
    "jax==0.12.2",
    "triton",  # a CUDA build of torch pins it
    "pytest",
)


@pytest.fixture(scope="session")
def xcheck():
    """Runs the real command. No run of it may end in a traceback."""

    def run(*arguments, cwd=None, env=None, status=None):
        command = [sys.executable, "-m", "xcheck", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert not done.stderr.lstrip().startswith("Traceback") and "\nTraceback" not in done.stderr, done.stderr
        assert "internal error" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def campaign(xcheck, tmp_path_factory):
    """Runs `xcheck run` once for each set of arguments. Gives the report's folder and its report.json."""
    done = {}

    def run(*arguments):
        if arguments not in done:
            folder = tmp_path_factory.mktemp("report")
            outcome = xcheck("run", *arguments, "--out", folder)
            assert outcome.returncode in (0, 1), outcome.stdout + outcome.stderr
            done[arguments] = folder, json.loads((folder / "report.json").read_text())
        return done[arguments]

    return run


@pytest.fixture(scope="session")
def python_of():
    """The interpreter of a backend, installed if need be."""

    def find(label):
        backend = resolve(label)
        backend.install()
        return backend.python

    return find


class CheckoutEnvironment(Environment):
    """Kept in the checkout and not in the user's cache, and made again when pyproject.toml changes."""

    @property
    def folder(self):
        digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr(self.requirements).encode())
        return ROOT / ".venvs" / f"{self.label}-{digest.hexdigest()[:8]}"


@pytest.fixture(scope="session")
def libraries_python():
    """An interpreter with this checkout, torch, and real libraries built on torch."""
    environment = CheckoutEnvironment("libraries", (*LIBRARIES, "--editable", str(ROOT)), "")
    environment.ensure(lambda line: None)
    return str(environment.python)
