"""Running this checkout's xcheck, or that of an earlier commit, and watching its CPU time from outside."""

import compileall
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from xcheck.backends.backend import resolve

CHECKOUT = Path(__file__).resolve().parent.parent
POLL_SECONDS = 0.25


@contextmanager
def tree_of(commit):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        compileall.compile_dir(Path(folder, "xcheck"), quiet=1)
        yield Path(folder)


def pinned_label(name):
    """For `-b`, so that every commit runs the release that this checkout pins."""
    backend = resolve(name)
    backend.install()
    return f"{name}={backend.python}"


def cpu_seconds_to_run(*arguments, **options):
    """Of Python with these arguments, and of all its processes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def start_python(tree, *arguments, **options):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tree), str(tree / "benchmarks")])}
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=tree, env=env, **options)


def cpu_seconds_of(process):
    """With that of all its descendants, running or ended."""
    total = 0
    for one in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(one.cpu_times()[:4])
    return total


def watch_run(tree, folder, *options):
    """Run `xcheck run`, and yield the CPU-seconds so far and the report, each time that the report is saved."""
    command = "-m", "xcheck", "run", *options, "--out", folder, "--overwrite"
    path, saved, seconds = Path(folder, "report.json"), None, 0
    path.unlink(missing_ok=True)
    with start_python(tree, *command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        process = psutil.Process(run.pid)
        try:
            while run.returncode is None:
                time.sleep(POLL_SECONDS)
                seconds = max(seconds, cpu_seconds_of(process))
                run.poll()
                if path.exists() and saved != (saved := path.stat().st_mtime_ns):
                    yield seconds, json.loads(path.read_bytes())
        finally:
            run.terminate()
