"""Telling the user's own line, and the library's, from the stack of a call."""

import contextlib
import sys
import sysconfig
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import Literal

from xcheck.porting.recording import Origin

_XCHECK = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_INSTALLED = ("site-packages", "dist-packages")
_GENERATED = ("<frozen ", "<eval_with_key>")


class Origins:
    def __init__(self, framework: str, plumbing: tuple[str, ...]) -> None:
        """`plumbing` are the framework's modules that only hand a call on to the recorder."""
        self.framework, self.plumbing = framework, plumbing
        self.root = Path.cwd()
        self._classify = lru_cache(maxsize=4096)(self._owner)

    def of(self, frame: FrameType | None) -> Origin:
        """A library's line says more than the framework's own, such as that of an embedding layer."""
        innermost: dict[str, tuple[str, int]] = {}
        while frame is not None and "user" not in innermost:
            owner, file = self._classify(frame.f_code.co_filename, str(frame.f_globals.get("__name__")))
            innermost.setdefault(owner, (file, frame.f_lineno or 0))
            frame = frame.f_back
        library = innermost.get("library") or innermost.get("framework")
        if "user" not in innermost:
            return Origin(*library or ("<unknown>", 0))
        return Origin(*innermost["user"], "{}:{}".format(*library) if library else "")

    def _owner(self, file: str, module: str) -> tuple[Literal["user", "library", "framework", "nobody"], str]:
        path, package = Path(file), module.partition(".")[0]
        if module.startswith(self.plumbing) or file.startswith(_GENERATED) or path.is_relative_to(_XCHECK):
            return "nobody", ""
        installed = _installed_name(path)
        if package == self.framework:
            return "framework", installed or file
        # A library may write code into a temporary file and import it as one of its own modules.
        home = getattr(sys.modules.get(package), "__file__", None) if package != module else None
        if installed or (home and _installed_name(Path(home))):
            return "library", installed or module
        if path.is_relative_to(_STANDARD_LIBRARY):
            return "nobody", ""
        with contextlib.suppress(ValueError):
            path = path.relative_to(self.root)
        return "user", str(path)


def _installed_name(path: Path) -> str | None:
    """The path from its package on, if it lies among installed packages."""
    folder = next((parent for parent in path.parents if parent.name in _INSTALLED), None)
    return None if folder is None else str(path.relative_to(folder))
