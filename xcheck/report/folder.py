"""A report's folder: report.json, what is rendered from it, the reproducers and the large arrays."""

import contextlib
import io
import json
import os
import re
import shutil
import time
from datetime import datetime
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from xcheck.errors import UsageError, XcheckError
from xcheck.report.finding_text import program_file
from xcheck.report.formats import SAVED, render
from xcheck.results.builder import ReportBuilder
from xcheck.results.events import Counted, Event, Found
from xcheck.results.ranking import ranked
from xcheck.results.schema import FORMAT, Report
from xcheck.spec.casefile import StoredCase
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import Array
from xcheck.spec.files import blaming, read_json, write_whole

REPORT = "report.json"
_SAVE_SECONDS = 2
_BACKUP = ".xcheck-backup"
_REPRODUCER = re.compile(r"reproducers/[0-9a-f]+(-\d+)?\.py")
_ARRAY = re.compile(r"arrays/[\w-]+\.npy")


def folder_of(path: Path) -> Path:
    """Users name a report by its folder or by its report.json."""
    return path.parent if path.is_file() else path


def read_report(path: Path) -> Report:
    file = path if path.is_file() else path / REPORT
    if not file.exists():
        raise UsageError(f"there is no {REPORT} in {path}")
    fields = read_json(file, dict[str, object])
    with blaming(file):
        if fields.get("format") != FORMAT:
            raise UsageError(
                f"its format is {fields.get('format')!r}, and this xcheck reads reports of format {FORMAT}"
            )
        report = msgspec.convert(fields, Report)
        for finding in report.findings:
            Condition.parse(finding.trigger)
            finding.case.operands()
            if finding.reproducer and not _REPRODUCER.fullmatch(finding.reproducer):
                raise UsageError(f"{finding.reproducer!r} is not the path of a reproducer")
    return msgspec.structs.replace(report, findings=ranked(report.findings))


def npy_bytes(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


class ReportFolder:
    """A folder that this process alone writes a report to."""

    def __init__(self, path: Path, latest: bool = False) -> None:
        self.path = path
        self._latest, self._linked = latest, False
        self._earlier: list[Path] | None = None  # the files that `begin` replaced, until the next save
        self._earlier_latest: str | None = None
        self._scripts: dict[str, str] = {}
        self._lock = FileLock(path / ".lock")

    @classmethod
    def claim(cls, out: Path | None, root: Path, reuse: bool = False) -> "ReportFolder":
        """`out`, which must hold no report unless `reuse` is set; else a new folder in `root`, linked as `latest`."""
        try:
            folder = cls(out or _new_folder(root), latest=out is None)
            folder.path.mkdir(parents=True, exist_ok=True)
            folder._lock.acquire(blocking=False)
        except Timeout:
            raise UsageError(f"another xcheck is writing to {out}") from None
        except OSError as error:
            raise XcheckError(f"cannot write to {out or root}: {error.strerror}") from None
        if not reuse and (folder.path / REPORT).exists():
            folder.release()
            raise UsageError(f"{folder.path} holds a report already. Choose another folder, or pass --overwrite.")
        return folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, XcheckError):
            with contextlib.suppress(OSError):  # the first error matters more
                self._undo_begin()
        self.release()

    def begin(self, report: Report) -> None:
        """Save `report` as not finished, so that no stop or kill leaves an earlier verdict standing for this run.

        Some mistakes show only once a framework starts. If one ends the `with` block before the next save, all is
        put back as it was.
        """
        files = [file for name in (REPORT, *SAVED) if (file := self.path / name).is_file()] + self._reproducers()
        with blaming(self.path):
            for file in files:
                shutil.copy2(file, _backup_of(file))
        self._earlier = files
        if self._latest:
            with contextlib.suppress(OSError):
                self._earlier_latest = str(self.path.with_name("latest").readlink())
        self._write(msgspec.structs.replace(report, complete=False), rendered=False)

    def _undo_begin(self) -> None:
        if self._earlier is None:
            return
        for file in self._earlier:
            _backup_of(file).replace(file)
        if self.path / REPORT not in self._earlier:
            (self.path / REPORT).unlink(missing_ok=True)
        latest = self.path.parent / "latest"
        if self._linked and latest.readlink().name == self.path.name:
            latest.unlink()
            if self._earlier_latest is not None:
                latest.symlink_to(self._earlier_latest)

    def _drop_backups(self) -> None:
        self._earlier = None
        for file in (*self.path.glob(f".*{_BACKUP}"), *self.path.glob(f"reproducers/.*{_BACKUP}")):
            file.unlink()

    def _reproducers(self) -> list[Path]:
        """The scripts, and the programs beside them."""
        files = [one for pattern in ("*.py", "*.json") for one in self.path.glob(f"reproducers/{pattern}")]
        return [one for one in files if _REPRODUCER.fullmatch(f"reproducers/{one.stem}.py")]

    def release(self) -> None:
        self._drop_backups()
        (self.path / ".lock").unlink(missing_ok=True)
        self._lock.release()
        with contextlib.suppress(OSError):
            self.path.rmdir()  # only if nothing was written

    def save_arrays(self, files: dict[str, Array]) -> None:
        for name, array in files.items():
            write_whole(self.path / name, npy_bytes(array))

    def copy_arrays(self, source: Path) -> None:
        for file in (source / "arrays").glob("*.npy"):
            if _ARRAY.fullmatch(f"arrays/{file.name}") and not file.is_symlink():
                with blaming(file):
                    write_whole(self.path / "arrays" / file.name, file.read_bytes())

    def save(self, report: Report, rendered: bool = True) -> None:
        self._drop_backups()
        self._write(report, rendered)

    def _write(self, report: Report, rendered: bool) -> None:
        """report.json comes first: all else can be made again from it. Nothing rendered outlives its report.json."""
        for name in SAVED:
            with blaming(self.path / name):
                (self.path / name).unlink(missing_ok=True)
        write_whole(self.path / REPORT, msgspec.json.encode(report))
        if self._latest and not self._linked:
            _link_as_latest(self.path)
            self._linked = True
        scripts = {finding.reproducer: finding.script for finding in report.findings}
        scripts |= {path: _case_text(one.case) for one in report.findings if (path := program_file(one))}
        for name, script in scripts.items():
            if self._scripts.get(name) != script:
                write_whole(self.path / name, script)
        for file in self._reproducers():
            if f"reproducers/{file.name}" not in scripts:
                file.unlink()
        self._scripts = scripts
        for name, format_name in SAVED.items() if rendered else ():
            write_whole(self.path / name, render(report, format_name))


def _case_text(case: StoredCase) -> str:
    """Laid out to be edited: a line for each step and each operand."""

    def laid_out(value: object) -> str:
        if isinstance(value, dict) and value:
            return "{" + ",".join(f"\n  {json.dumps(name)}: {json.dumps(one)}" for name, one in value.items()) + "}"
        return json.dumps(value, indent=2)

    fields = json.loads(msgspec.json.encode(case))
    fields = {name: fields[name] for name in ("op", "program")} | fields
    return "{" + ",\n".join(f"{json.dumps(name)}: {laid_out(value)}" for name, value in fields.items()) + "}\n"


def _backup_of(file: Path) -> Path:
    return file.with_name(f".{file.name}{_BACKUP}")


def _new_folder(root: Path) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
    for attempt in count(1):
        folder = root / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _link_as_latest(folder: Path) -> None:
    link = folder.with_name(f".latest.{os.getpid()}")
    with contextlib.suppress(OSError):  # a convenience; someone's own `latest` folder stays
        link.symlink_to(folder.name)
        link.replace(folder.with_name("latest"))
    link.unlink(missing_ok=True)


class Autosave:
    """A listener, after the builder, that keeps a valid report on disk: a bug is written as soon as it is found."""

    def __init__(self, folder: ReportFolder, builder: ReportBuilder) -> None:
        self.folder, self.builder = folder, builder
        self.saved = time.monotonic()
        self.ids: set[str] = set()

    def __call__(self, event: Event) -> None:
        is_due = isinstance(event, Counted) and time.monotonic() - self.saved > _SAVE_SECONDS
        if isinstance(event, Found):
            self.folder.save_arrays(event.files)
            is_due = not event.finding.known or event.finding.id not in self.ids
            self.ids.add(event.finding.id)
        if is_due:
            self.folder.save(self.builder.report(complete=False), rendered=False)
            self.saved = time.monotonic()
