"""The releases of a framework that the user's package index offers, and environments that last for one trial."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from xcheck.backends.backend import Backend
from xcheck.backends.dialect import Dialect, Install
from xcheck.backends.environments import Environment, cache_folder, pythons_in
from xcheck.errors import BackendError
from xcheck.spec.files import blaming


@dataclass(frozen=True)
class _Scratch(Environment):
    """An environment in `root`. uv's cache is there too: it holds every file of a release a second time."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "environment"

    def _uv(self, progress: Callable[[str], None], *arguments: str) -> None:
        # Compiling every module pays off only in an environment that is used again.
        kept = [argument for argument in arguments if argument != "--compile-bytecode"]
        super()._uv(progress, "--cache-dir", str(self.root / "cache"), *kept)

    def newest(self, requirement: str, python: str, prereleases: bool) -> Version | None:
        """uv has no command that lists releases. Asking it, and not the index, honours all of the user's settings."""
        wanted, found = self.root / "wanted.in", self.root / "found.txt"
        wanted.write_text(requirement)
        found.unlink(missing_ok=True)
        options = ["--no-deps", "--no-header", "--no-annotate", "--only-binary=:all:", f"--python-version={python}"]
        options += [f"--prerelease={'allow' if prereleases else 'disallow'}", f"--output-file={found}"]
        try:
            if not self._resolves("pip", "compile", *options, str(wanted)):
                return None
        except BackendError as error:
            raise BackendError(f"cannot list the releases of {self.label}: {error}") from None
        (pin,) = Requirement(found.read_text().strip()).specifier
        return Version(Version(pin.version).public)


@contextlib.contextmanager
def _scratch(like: Environment) -> Iterator[_Scratch]:
    with blaming(cache_folder()):
        cache_folder().mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".trial-", dir=cache_folder())
    with folder as root:
        yield _Scratch(like.label, like.requirements, like.python_range, Path(root))


@contextlib.contextmanager
def borrowed(backend: Backend, keep: bool) -> Iterator[Backend]:
    """The backend, with an environment that is deleted afterwards, unless it is to be kept or was there before."""
    if keep or backend.environment is None or backend.ready:
        yield backend
        return
    with _scratch(backend.environment) as scratch:
        yield replace(backend, python=str(scratch.python), environment=scratch)


def disk_bytes(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*"))


def list_releases(dialect: Dialect, device: str, bounds: SpecifierSet, prereleases: bool) -> list[Version]:
    """Those within `bounds` that have a wheel for this platform, oldest first."""
    installs = [install for install in dialect.file.installs if install.applies(None, device)]
    releases: set[Version] = set()
    with _scratch(Environment(dialect.name, (), "")) as scratch:
        for package, python_range in dict.fromkeys(pair for install in installs for pair in _packages(install)):
            below = bounds
            for python in pythons_in(python_range):  # each older Python adds older releases
                while release := scratch.newest(f"{package}{below}", python, prereleases):
                    releases.add(release)
                    # `<1.0` would leave out the pre-releases of 1.0.
                    below = bounds & SpecifierSet(f"<={release},!={release}")
    return sorted(releases)


def _packages(install: Install) -> list[tuple[str, str]]:
    """The package whose version is the framework's, and the Pythons that it may be installed for."""
    pinned = [Requirement(line.replace("{version}", "0")) for line in install.requirements if "{version}" in line]
    return [(one.name, install.python) for one in pinned if one.marker is None or one.marker.evaluate()][:1]
