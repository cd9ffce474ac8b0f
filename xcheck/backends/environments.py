"""The cached environments that uv makes, one for each release of a framework."""

import configparser
import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from packaging.specifiers import SpecifierSet

from xcheck.errors import BackendError

_READY = "xcheck-ready"  # written last, so that an environment without it is never used
_ERROR_LINES = 8
_OLDEST_MINOR, _NEWEST_MINOR = 9, max(15, sys.version_info.minor)  # of Python 3, for a worker
_OWN_PYTHON = f"3.{sys.version_info.minor}"
# uv does not read pip's settings.
_PIP_TO_UV = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "cert": "SSL_CERT_FILE",
}
# Runs a command, and kills its process group once stdin closes: that happens however xcheck ends, `kill -9` too.
_TETHER = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'


def cache_folder() -> Path:
    return platformdirs.user_cache_path("xcheck") / "envs"


def pythons_in(python_range: str) -> list[str]:
    """The versions that a worker may run in, the newest first."""
    return list(SpecifierSet(python_range).filter(f"3.{one}" for one in range(_NEWEST_MINOR, _OLDEST_MINOR - 1, -1)))


@dataclass(frozen=True)
class Environment:
    label: str  # NAME@VERSION
    requirements: tuple[str, ...]
    python_range: str

    @property
    def folder(self) -> Path:
        digest = hashlib.sha256(repr((self.requirements, self.python_range)).encode()).hexdigest()
        return cache_folder() / f"{self.label}-{digest[:8]}"

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def ready(self) -> bool:
        return is_ready(self.folder)

    def ensure(self, progress: Callable[[str], None]) -> None:
        """Make the environment, unless it is there or another process makes it first."""
        if self.ready:
            return
        try:
            lock = _lock(self.folder)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress("waiting for another xcheck to install it")
                lock.acquire()
            try:
                if not self.ready:
                    self._make(progress)
            finally:
                lock.release()
        except OSError as error:
            raise BackendError(f"cannot install {self.label} in {cache_folder()}: {error.strerror}") from None

    def _make(self, progress: Callable[[str], None]) -> None:
        try:
            python = self._interpreter()
            shutil.rmtree(self.folder, ignore_errors=True)  # even a dry run makes it
            self._uv(progress, "venv", "--python", python, str(self.folder))
            self._uv(progress, "pip", "install", "--compile-bytecode", "--python", str(self.python), *self.requirements)
            (self.folder / _READY).write_text("\n".join(self.requirements))
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise

    def _interpreter(self) -> str:
        """Among those that the release has wheels for: xcheck's own, the newest installed, or the newest of all."""
        versions = sorted(pythons_in(self.python_range), key=lambda one: one != _OWN_PYTHON)
        to_download = []
        for version in filter(self._has_wheels_for, versions):
            if version == _OWN_PYTHON:
                return sys.executable
            with contextlib.suppress(BackendError):
                self._uv(lambda line: None, "python", "find", "--system", version)
                return version
            to_download.append(version)
        if to_download:
            return to_download[0]
        return sys.executable if _OWN_PYTHON in versions else self.python_range  # it may build from source

    def _has_wheels_for(self, version: str) -> bool:
        options = "--dry-run", "--only-binary=:all:", f"--python={sys.executable}", f"--python-version={version}"
        return self._resolves("pip", "install", *options, f"--target={self.folder}", *self.requirements)

    def _resolves(self, *arguments: str) -> bool:
        """False if uv finds no solution. Any other failure raises."""
        said: list[str] = []
        try:
            self._uv(said.append, *arguments)
        except BackendError:
            if any("No solution found" in line for line in said):
                return False
            raise
        return True

    def _uv(self, progress: Callable[[str], None], *arguments: str) -> None:
        from uv import find_uv_bin

        lines = []
        with subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", find_uv_bin(), "--color=never", *arguments],
            cwd=self.folder.parent,  # away from the uv settings of whatever project the user is in
            env=_pip_settings() | dict(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                for line in process.stdout or ():
                    lines.append(line.rstrip())
                    progress(line.strip())
                process.wait()
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        if process.returncode:
            said = "\n".join(line for line in lines[-_ERROR_LINES:] if not line.startswith("Using "))
            raise BackendError(f"could not install {self.label}. uv says:\n{said}")


def _pip_settings() -> dict[str, str]:
    config = configparser.RawConfigParser(strict=False)
    folders = (
        platformdirs.site_config_path("pip"),
        Path("/etc"),
        Path.home() / ".pip",
        platformdirs.user_config_path("pip"),
    )
    try:
        config.read([*(folder / "pip.conf" for folder in folders), os.environ.get("PIP_CONFIG_FILE", "")])
    except (configparser.Error, UnicodeDecodeError) as error:
        raise BackendError(f"cannot read pip's settings: {error}") from None
    settings = {}
    for option, variable in _PIP_TO_UV.items():
        from_file = config.get("install", option, fallback=config.get("global", option, fallback=""))
        value = os.environ.get(f"PIP_{option.upper().replace('-', '_')}", from_file)
        if option in ("find-links", "extra-index-url"):
            links = [link if "://" in link else str(Path(link).expanduser().resolve()) for link in value.split()]
            value = ("," if option == "find-links" else " ").join(links)
        if value:
            settings[variable] = value
    if "UV_INDEX" in settings and "UV_INDEX" not in os.environ:
        # pip takes the best version on any index. uv would stop at the first index that has the name.
        settings["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    return settings


def _lock(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.with_name(f".{folder.name}.lock"))


def is_ready(folder: Path) -> bool:
    return (folder / _READY).is_file() and (folder / "bin" / "python").exists()


def cached() -> list[tuple[str, Path]]:
    """The label and the folder of each environment in the cache, half-made ones too."""
    return [(folder.name.rpartition("-")[0], folder) for folder in sorted(cache_folder().glob("[!.]*@*-*"))]


def remove(folder: Path) -> None:
    with _lock(folder):
        (folder / _READY).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
