"""What a script needs around its lines, so that a crash, a hang or a fault that needs luck also ends with status 1."""

from collections.abc import Callable
from dataclasses import dataclass
from textwrap import indent

from xcheck.execute.runner import Runner
from xcheck.reproduce.source import defines
from xcheck.triage.confirm import REPEATS
from xcheck.triage.diagnosis import Diagnosis

_HANG_SECONDS, _COMPILE_SECONDS, _IMPORT_SECONDS = 10, 300, 30
_MOST_CALLS = 5000
_CALLS_OF_A_RACE = 300  # on a busy machine, its threads seldom meet
_THREADS = 'import os\nos.environ.setdefault("OMP_NUM_THREADS", "2")  # some frameworks default to one\n'
_CHILD = """\
import os
if os.fork():  # the rest runs in a child, so that a crash also ends with status 1
    raise SystemExit("the child process failed" if os.wait()[1] else 0)
"""
_CHILDREN = """\
def guarded():
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
        signal.signal(number, signal.SIG_DFL)  # a framework's own handler may hang
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # end with the parent
        ctypes.CDLL(None).mallopt(-6, 0x33)  # fresh memory is not zero
    main()

# In a child process, so that a crash or a hang also ends with status 1.
if __name__ == "__main__":
    for _ in range(3):
        child = multiprocessing.get_context("{start}").Process(target=guarded, daemon=True)
        child.start()
        child.join({seconds})
        child.kill()
        if child.exitcode != 0:
            sys.exit("the child process failed" if child.exitcode else "still running")"""


@dataclass(frozen=True)
class Guard:
    opening: str = ""  # before the imports
    around: Callable[[str], str] = str
    calls: int = 1
    poisons_memory: bool = False

    def repeated(self, lines: str) -> str:
        return lines if self.calls == 1 else loop(self.calls, lines)


def loop(times: int, lines: str) -> str:
    return f"for _ in range({times}):\n{indent(lines, '    ')}"


def guards_for(diagnosis: Diagnosis, runner: Runner) -> list[Guard]:
    """The lightest first. The last one gives the fault its best chance."""
    failure = diagnosis.failure
    is_quick = runner.unit.mode == "eager" and not runner.unit.backend.dialect.file.converts
    seconds = _HANG_SECONDS if is_quick else _COMPILE_SECONDS
    if failure.symptom == "hang":
        timer = f"faulthandler.dump_traceback_later({seconds}, exit=True)  # a hang ends with status 1\n"
        return [Guard(around=lambda lines: timer + lines)]
    always_raises = not diagnosis.flaky and all(one.symptom == "error" for one in diagnosis.failures)
    if always_raises or not (diagnosis.unstable or failure.lethal):
        return [Guard()]
    is_steady = not (diagnosis.flaky or diagnosis.strays or diagnosis.varies)
    alarm = f"signal.alarm({seconds})  # a framework's own handler of a crash may hang\n"
    return [Guard(_CHILD, lambda lines: alarm + lines)] * is_steady + [_for_luck(diagnosis, runner)]


def _for_luck(diagnosis: Diagnosis, runner: Runner) -> Guard:
    unit = runner.unit
    start = "fork" if runner.host.can_fork_for(unit.device) else "spawn"
    children = _CHILDREN.format(start=start, seconds=_COMPILE_SECONDS + _IMPORT_SECONDS * (start == "spawn"))
    restore = "after_fork()\n" * defines(unit.backend.files, "after_fork")
    calls = 2 * max(_CALLS_OF_A_RACE if diagnosis.races else REPEATS, min(diagnosis.runs, _MOST_CALLS))
    return Guard(_THREADS, lambda lines: f"def main():\n{indent(restore + lines, '    ')}\n\n{children}", calls, True)
