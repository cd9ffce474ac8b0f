"""From what was typed (`paddle`, `paddle@3.0.0`, `singa=PATH/bin/python`, `./folder`) to a framework in a Python."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from packaging.version import InvalidVersion, Version

from xcheck.backends.dialect import Dialect, Install
from xcheck.backends.environments import Environment
from xcheck.backends.loading import folder_dialect, load_dialect
from xcheck.errors import BackendError, UsageError

# The working directory is left out: a folder there that is named like a framework is not that framework.
_FIND_MODULE = """
import importlib.util, sys
sys.path[:] = [entry for entry in sys.path if entry]
if sys.version_info < (3, 9):
    sys.exit("it is older than Python 3.9")
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name.partition(".")[0]) and importlib.util.find_spec(name)
    if not getattr(spec, "origin", None):
        sys.exit("it cannot import " + name)
print("found")
"""


@dataclass(frozen=True)
class Backend:
    """Everything that a fork server is started from. Equal backends share one."""

    label: str  # as the user typed it
    python: str
    adapter: Path
    dialect: Dialect = field(compare=False)
    environment: Environment | None = None
    imports: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    sys_path: tuple[str, ...] | None = None  # for a user's own function
    needs: str = ""  # of the system, for the build that xcheck installs

    @property
    def name(self) -> str:
        return self.dialect.name

    @property
    def files(self) -> tuple[Path, ...]:
        """Of its adapter, in the order in which they are run."""
        return *self.dialect.inherited, self.adapter

    @property
    def ready(self) -> bool:
        return self.environment is None or self.environment.ready

    def install(self, progress: Callable[[str], None] = lambda line: None) -> None:
        if self.environment is not None:
            self.environment.ensure(progress)


def resolve(label: str, device: str = "cpu", imports: tuple[str, ...] = ()) -> Backend:
    """Nothing is installed or imported yet."""
    name, equals, python = label.partition("=")
    is_folder = "/" in name or name in (".", "..")
    name, at, version = (name, "", "") if equals or (is_folder and Path(name).exists()) else name.partition("@")
    dialect = folder_dialect(Path(name).expanduser()) if is_folder else load_dialect(name)
    environment, needs = None, ""
    if equals:
        python = _named_interpreter(label, python, dialect)
    elif not at and _lack(sys.executable, dialect.file.module) is None:
        python = sys.executable
    else:
        version = _release(label, version) if at else dialect.file.version
        install = _install_for(dialect, version, device)
        requirements = tuple(line.replace("{version}", version) for line in install.requirements)
        environment, needs = (
            Environment(f"{dialect.installed_as or dialect.name}@{version}", requirements, install.python),
            install.needs,
        )
        python = str(environment.python)
    return Backend(label, python, dialect.adapter, dialect, environment, imports, needs=needs)


def _release(label: str, version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion:
        raise UsageError(f"{label!r}: {version!r} is not a version number") from None


def _install_for(dialect: Dialect, version: str, device: str) -> Install:
    for install in dialect.file.installs:
        if install.applies(version, device):
            return install
    reason = dialect.file.no_install or f"xcheck cannot install {dialect.name} {version} for {device}."
    raise BackendError(f"{reason} Name an interpreter that has it: -b {dialect.name}=PATH/bin/python")


def _named_interpreter(label: str, typed: str, dialect: Dialect) -> str:
    path = Path(typed).expanduser()
    found = shutil.which(path / "bin" / "python" if typed and path.is_dir() else path)
    if found is None:
        raise BackendError(f"{label}: there is no interpreter at {typed!r}")
    python = os.path.abspath(found)  # noqa: PTH100 - resolving the link would leave the virtual environment
    if lack := _lack(python, dialect.file.module):
        raise BackendError(f"{python} cannot run {dialect.name}: {lack}")
    return python


@cache
def _lack(python: str, module: str) -> str | None:
    """Why this interpreter cannot be a worker for a framework, if it cannot."""
    command = [python, "-c", _FIND_MODULE, *module.split(), "numpy"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return "it does not run"
    if done.stdout.split()[-1:] == ["found"]:
        return None
    return done.stderr.strip().rpartition("\n")[2] or "it is not a Python interpreter"
