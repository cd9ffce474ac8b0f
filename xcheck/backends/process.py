"""The controller's end of fork servers and their workers."""

import atexit
import contextlib
import math
import os
import select
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

import psutil

from xcheck.backends.backend import Backend
from xcheck.backends.dialect import device_kind
from xcheck.errors import BackendError
from xcheck.worker.messages import (
    Description,
    Group,
    NamesRequest,
    Reply,
    Request,
    RunRequest,
    Setup,
    Start,
    Target,
    Times,
    TimingRequest,
)
from xcheck.worker.wire import receive, send

BOOT = Path(__file__).resolve().parents[1] / "worker" / "boot.py"
START_SECONDS = 300
MEMORY_BYTES = 4 * 2**30  # that a CPU worker may take beyond the framework itself
ASLEEP = "asleep"
_POLL_SECONDS, _IDLE_SHARE = 0.25, 0.05
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)
_SLOWDOWN = 30  # by which a busy machine may stretch a worker's CPU time
_BUFFER_BYTES = 2**22  # of a worker's socket, so that a large operand crosses it in few turns
_RETRIES = 6  # after a kill from outside
_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP)
_DEFAULT_VARIABLES = {
    # Races need two threads, and a few are enough. Idle ones must not spin.
    "OMP_NUM_THREADS": str(min(4, max(2, os.cpu_count() or 2))),
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
# Called before each request. Where no signal can reach the work, as in a thread, it raises to stop it.
checkpoint: ContextVar[Callable[[], None]] = ContextVar("checkpoint", default=lambda: None)


@dataclass(frozen=True)
class Death:
    hung: bool
    detail: str
    killed: bool = False  # from outside, again and again, as when memory runs out


class Host:
    """A fork server: a process that has imported a framework and run nothing."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._process: subprocess.Popen[bytes] | None = None
        self.start()

    def start(self) -> None:
        self.close()
        backend, self._preloaded = self.backend, False
        self._control, theirs = socket.socketpair()
        self._control.settimeout(START_SECONDS)
        variables = _DEFAULT_VARIABLES | dict(os.environ) | dict(backend.variables)
        if backend.environment is not None and not backend.imports:
            variables.pop("PYTHONPATH", None)
        with tempfile.TemporaryFile() as log:
            try:
                with theirs:
                    self._process = subprocess.Popen(
                        [backend.python, str(BOOT), str(theirs.fileno()), "serve"],
                        pass_fds=[theirs.fileno()],
                        env=variables,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        process_group=0,  # Ctrl-C is for the controller, and one kill ends the whole family
                    )
                send(self._control, setup_message(backend))
                reply: Reply = receive(self._control)
            except (OSError, EOFError) as error:
                log.seek(0)
                said = log.read().decode(errors="replace").strip().splitlines()[-3:]
                reply = Reply(fatal="\n".join(said) or str(error) or "the process died")
        if "fatal" in reply:
            self.close()
            needs = f"\nThis build needs {backend.needs}." if backend.needs else ""
            raise BackendError(f"cannot start {backend.label} in {backend.python}: {reply['fatal']}{needs}")
        self.info: Description = reply["answer"]

    def worker(self, target: Target) -> "Worker":
        return Worker(self, target)

    def preload(self, modules: list[str]) -> None:
        """Import these once, here, and not in every worker."""
        try:
            self._control.sendall(b"i")
            send(self._control, modules)
            receive(self._control)
            self._preloaded = True
        except (OSError, EOFError):
            self.start()

    def forget_preloads(self) -> None:
        """An import can start threads, and then a forked worker hangs although its kernel is right."""
        if self._preloaded:
            self.start()

    def can_fork_for(self, device: str) -> bool:
        """Whether a process that has imported the framework can hand this device to a child."""
        return device == "cpu" or not self.info["import_starts_driver"]

    def fork(self, target: Target) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):
            with contextlib.suppress(OSError):  # macOS refuses a size past its limit, where Linux takes its limit
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        command = b"c" if target["mode"] == "compiled" or self.backend.dialect.file.converts else b"f"
        if not self.can_fork_for(target["device"]):
            command = b"x"
            send(ours, setup_message(self.backend))
        with theirs:
            try:
                return self._fork(command, theirs), ours
            except (OSError, EOFError):
                self.start()
                return self._fork(command, theirs), ours

    def _fork(self, command: bytes, channel: socket.socket) -> int:
        socket.send_fds(self._control, [command], [channel.fileno()])
        return int(receive(self._control))

    def reap(self, pid: int) -> int:
        """Kill a worker if it still lives, and return its exit code."""
        try:
            self._control.sendall(b"k")
            send(self._control, pid)
            return int(receive(self._control))
        except (OSError, EOFError):
            self.close()
            return -signal.SIGKILL

    def close(self) -> None:
        if self._process is not None:
            self._control.close()
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None


def setup_message(backend: Backend) -> Setup:
    sys_path = None if backend.sys_path is None else list(backend.sys_path)
    return Setup(adapter=tuple(map(str, backend.files)), imports=backend.imports, sys_path=sys_path)


class Worker:
    """Runs requests for one target in a process that is forked when needed, and again after it dies or retires."""

    def __init__(self, host: Host, target: Target) -> None:
        self.host, self.target = host, target
        memory = MEMORY_BYTES if target["device"] == "cpu" else None
        self._start = Start(target=target, folder=str(Path.cwd()), memory=memory)
        self._child: tuple[int, socket.socket] | None = None
        self.most_asleep = math.inf  # seconds for which a worker that has nothing to wait for may use no CPU

    @property
    def is_fresh(self) -> bool:
        return self._child is None

    def run(self, request: RunRequest, cpu_seconds: float) -> list[Group] | Death:
        return cast("list[Group] | Death", self.ask(request, cpu_seconds))

    def time(self, request: TimingRequest, cpu_seconds: float) -> dict[str, Times] | Death:
        return cast("dict[str, Times] | Death", self.ask(request, cpu_seconds))

    def list_names(self, what: Literal["devices", "device_name", "libraries"], cpu_seconds: float) -> list[str] | Death:
        return cast("list[str] | Death", self.ask(NamesRequest(job=what), cpu_seconds))

    def ask(self, request: Request, cpu_seconds: float) -> object:
        """The answer, or a Death."""
        checkpoint.get()()
        for _ in range(_RETRIES):
            try:
                channel = self._channel()
                send(channel, (request, cpu_seconds))
                if death := self._wait_for(channel, cpu_seconds):
                    self.retire()
                    return death
                return self._answer_in(receive(channel))
            except TimeoutError:
                self.retire()
                return Death(True, f"no answer within {START_SECONDS} s")
            except (OSError, EOFError):
                code = self.retire()
            if code not in _FROM_OUTSIDE:
                break
        if code == -signal.SIGPROF:
            return Death(True, f"still running after {cpu_seconds:.1f} s of CPU time")
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return Death(False, f"the process died: {cause}", killed=code == -signal.SIGKILL)

    def _wait_for(self, channel: socket.socket, cpu_seconds: float) -> Death | None:
        """A worker's own timer ends it if it computes. This ends one that sleeps, or that waits for a child."""
        assert self._child is not None
        most_asleep = 3 * cpu_seconds + 0.5
        if self.target["device"] == "cpu" and self.target["mode"] != "compiled":  # so it has nothing to wait for
            most_asleep = min(most_asleep, self.most_asleep)
        poller = select.poll()
        poller.register(channel, select.POLLIN)
        start = awake = time.monotonic()
        used, at_first = 0.0, None
        while not poller.poll(1000 * _POLL_SECONDS):
            now, before = time.monotonic(), used
            used, is_running = _activity(self._child[0])
            awake = now if is_running or abs(used - before) > _IDLE_SHARE * _POLL_SECONDS else awake
            if now - awake > most_asleep:
                return Death(True, f"{ASLEEP} for {most_asleep:.1f} s, with no answer")
            at_first = at_first or used
            if used - at_first > 3 * cpu_seconds or now - start > _SLOWDOWN * cpu_seconds + 1:
                return Death(True, f"no answer within {now - start:.1f} s")
        return None

    def _channel(self) -> socket.socket:
        if self._child is None:
            self._child = self.host.fork(self.target)
            channel = self._child[1]
            channel.settimeout(START_SECONDS)
            try:
                send(channel, self._start)
                reply: Reply = receive(channel)
            except (OSError, EOFError):
                if (code := self.retire()) in _FROM_OUTSIDE:
                    raise
                reply = Reply(
                    fatal=f"its process ended with status {code} before it ran anything"
                )  # no API is to blame
            self._answer_in(reply)
        return self._child[1]

    def _answer_in(self, reply: Reply) -> object:
        if "fatal" in reply:
            backend, device = self.host.backend, self.target["device"]
            remedy = _device_remedy(backend, device) if reply.get("lacks_device") else ""
            raise BackendError(f"{backend.label} cannot run on {device}: {reply['fatal'].strip()}{remedy}")
        if reply.get("last"):
            self.retire()
        return reply.get("answer")

    def retire(self) -> int:
        """End the process, so that the next request gets a fresh one."""
        if self._child is None:
            return -signal.SIGKILL
        (pid, channel), self._child = self._child, None
        with channel:
            return self.host.reap(pid)


def _activity(pid: int) -> tuple[float, bool]:
    """The CPU seconds of a process and its children, and whether one of them wants the CPU or a disk."""
    try:
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
        return sum(sum(one.cpu_times()[:4]) for one in family), any(one.status() in _BUSY for one in family)
    except psutil.Error:  # one of them has just ended
        return 0, True


def _device_remedy(backend: Backend, device: str) -> str:
    if device == "cpu":
        return ""
    lines = [
        "`xcheck backends` lists the devices that each backend sees.",
        f"If this build of {backend.name} is not for {device}, name one that is: -b {backend.name}=PATH/bin/python",
    ]
    if device_kind(device) == "cuda":
        lines.insert(0, "Install NVIDIA's driver if `nvidia-smi` lists no GPU, and check CUDA_VISIBLE_DEVICES.")
    return "".join(f"\n{line}" for line in lines)


_MOST_HOSTS = 6
_local = threading.local()  # a Dask worker runs units in threads


def host_for(backend: Backend) -> Host:
    """This thread's fork server for a backend. The least recently used ones are closed."""
    hosts: dict[Backend, Host] = vars(_local).setdefault("hosts", {})
    if not hosts:
        atexit.register(_close, hosts)
    hosts[backend] = hosts.pop(backend) if backend in hosts else Host(backend)
    if len(hosts) > _MOST_HOSTS:
        hosts.pop(next(iter(hosts))).close()
    return hosts[backend]


def close_hosts() -> None:
    _close(vars(_local).get("hosts", {}))


def _close(hosts: dict[Backend, Host]) -> None:
    while hosts:
        hosts.popitem()[1].close()


def devices_of(backend: Backend) -> list[str]:
    return _names(backend, "devices", "cpu", otherwise=["cpu"])


def device_name(backend: Backend, device: str) -> str:
    """What the device really is, if the adapter can tell."""
    has_name = device != "cpu" and "device_name" in host_for(backend).info["hooks"]
    return _names(backend, "device_name", device, otherwise=[""])[0] if has_name else ""


def _names(backend: Backend, what: Literal["devices", "device_name"], device: str, otherwise: list[str]) -> list[str]:
    worker = host_for(backend).worker(target_of("version", device))
    try:
        names = worker.list_names(what, START_SECONDS)
    finally:
        worker.retire()
    return otherwise if isinstance(names, Death) else list(names)


def target_of(call: str, device: str = "cpu", mode: str = "eager") -> Target:
    return Target(
        call=call,
        device=device,
        mode=mode,
        in_place=False,
        keywords=None,
        additions=None,
        compile_options={},
        setup=None,
    )
