"""The fork server. It imports a framework and runs nothing, so that a fresh worker costs only a fork."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import itertools
import math
import os
import pickle
import resource
import signal
import socket
import sys
import traceback
import types
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from .adapter import Adapter, AdapterError, adapter_from
from .calls import Session
from .exports import Exports
from .jobs import answer
from .memory import REACH
from .messages import Description, Reply, RunRequest, Setup, Start, Target
from .wire import receive, send, unpack

_MODULE, _FILES = "xcheck_adapter", "__files__"
_MALLOPT, _M_PERTURB = getattr(ctypes.CDLL(None), "mallopt", None), -6
_CRASH_SIGNALS = {signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL}


class NoDevice(Exception):
    """The framework cannot use the device that was asked for."""


def serve(descriptor: int) -> NoReturn:
    """Answer the controller until it goes away, then take every worker along."""
    control = socket.socket(fileno=descriptor)
    control.set_inheritable(False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    try:
        setup = receive(control)
        try:
            adapter = load(setup)
            _preload(adapter.preload)
            send(control, Reply(answer=describe(adapter)))
        except BaseException as error:
            said = "".join(traceback.format_exception_only(type(error), error)).strip()
            send(control, Reply(fatal=str(error) if isinstance(error, AdapterError) else said))
            raise
        while True:
            _obey(control, adapter)
    finally:
        os.killpg(0, signal.SIGKILL)


def serve_alone(descriptor: int) -> NoReturn:
    """A worker that imports the framework for itself, since a driver that has been started does not survive a fork."""
    channel = socket.socket(fileno=descriptor)
    channel.setblocking(True)
    warnings.simplefilter("ignore")
    _work(channel, load(receive(channel)))


def load(setup: Setup) -> Adapter:
    if setup["sys_path"] is not None:
        sys.path[:] = setup["sys_path"]
    adapter = sys.modules[_MODULE] = types.ModuleType(_MODULE)
    vars(adapter)[_FILES] = tuple(map(Path, setup["adapter"]))
    for path in vars(adapter)[_FILES]:
        adapter.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(adapter))
    if "converted" in vars(adapter):
        vars(adapter)["export"] = Exports(vars(adapter)["export"])
    for module in setup["imports"]:
        importlib.import_module(module)
    return with_additions({})


def with_additions(functions: dict[str, Any]) -> Adapter:
    """The adapter that was loaded last, with a user's own function in it, and perhaps their conversions."""
    module = sys.modules[_MODULE]
    vars(module).update(functions)
    return adapter_from(vars(module), vars(module)[_FILES])


def _preload(modules: Sequence[str]) -> None:
    """Import what each worker would otherwise import for itself. If that fails, the worker will say so."""
    for module in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    gc.freeze()  # or each worker's collections would copy every page of the framework


def describe(adapter: Adapter) -> Description:
    return Description(
        version=str(adapter.version()),
        hooks=sorted(adapter.hooks),
        functions=list(adapter.functions),
        import_starts_driver=adapter.import_starts_driver,
        slices_are_views=adapter.slices_are_views,
    )


def _obey(control: socket.socket, adapter: Adapter) -> None:
    command, descriptors, _, _ = socket.recv_fds(control, 1, 1)
    if command == b"c" and "prepare_compiler" in adapter.hooks:  # once here, and not in every worker
        with contextlib.suppress(Exception):  # the worker will say so
            adapter.prepare_compiler()
        gc.freeze()
    if command in (b"f", b"c", b"x"):
        pid = os.fork()
        if pid == 0:
            control.close()
            if command == b"x":
                os.set_inheritable(descriptors[0], True)
                os.execv(sys.executable, [sys.executable, sys.argv[0], str(descriptors[0]), "serve_alone"])
            _work(socket.socket(fileno=descriptors[0]), adapter)
        os.close(descriptors[0])
        send(control, pid)
    elif command == b"k":
        pid = receive(control)
        os.kill(pid, signal.SIGKILL)
        send(control, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    elif command == b"i":
        _preload(receive(control))
        send(control, None)
    else:
        raise EOFError


def _work(channel: socket.socket, adapter: Adapter) -> NoReturn:
    try:
        channel.setblocking(True)
        channel.set_inheritable(False)
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        # Frameworks' own handlers are slow, and turn one signal into another.
        for number in (*_CRASH_SIGNALS, signal.SIGTERM, signal.SIGPROF):
            signal.signal(number, signal.SIG_DFL)
        if hasattr(signal, "sigwaitinfo"):
            signal.pthread_sigmask(signal.SIG_BLOCK, _CRASH_SIGNALS)
        start: Start = receive(channel)
        os.chdir(start["folder"])
        crowded = _limit_memory(start["memory"])
        try:
            adapter.after_fork()
            if (additions := start["target"]["additions"]) is not None:
                adapter = with_additions(pickle.loads(additions))
            session = open_session(adapter, start["target"])
        except NoDevice as error:
            send(channel, Reply(fatal=str(error), lacks_device=True))
            raise
        except BaseException as error:
            send(channel, Reply(fatal=f"{type(error).__name__}: {error}"))
            raise
        send(channel, Reply())
        poisons = itertools.cycle((0x33, 0x35, 0x39))
        while True:
            request, cpu_seconds = receive(channel)
            # CPU time, so that a busy machine is not taken for a hang. The signal kills this process.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            if request["job"] == "run" and request["call"]["spread"]:  # poison would touch every page of a result
                _limit_memory(start["memory"] and request["memory"] + _spread_bytes(request))
            elif (request["job"] == "run" and not request["widened"]) or request.get("poison"):
                _poison_memory(next(poisons))
            reply = answer(session, request)
            _poison_memory(0)
            signal.setitimer(signal.ITIMER_PROF, 0)
            _die_if_signalled()
            # What a framework keeps of earlier calls, such as compiled programs, must not make a later one fail.
            if request["job"] == "run" and _mapped_bytes() > crowded:
                reply["last"] = True
            send(channel, reply)
    except SystemExit as request_to_exit:
        os._exit(request_to_exit.code if isinstance(request_to_exit.code, int) else 1)
    finally:
        os._exit(1)


def _die_if_signalled() -> None:
    """Tell a crash from a kill that only looks like one.

    A real crash ends the process although its signal is blocked. One that `kill` sent waits here, and names its sender.
    """
    if pending := signal.sigpending() & _CRASH_SIGNALS:
        sent = signal.sigwaitinfo(pending)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [sent.si_signo])
        signal.raise_signal(sent.si_signo if sent.si_pid == os.getpid() else signal.SIGKILL)


def open_session(adapter: Adapter, target: Target) -> Session:
    session = Session(adapter, target)
    try:
        adapter.prepare(target["device"])
        session.poison_device()
        session.touch_device()
    except Exception as error:
        raise NoDevice(f"{type(error).__name__}: {error}") from error
    if target["mode"] == "compiled" or "converted" in adapter.hooks:
        adapter.prepare_compiler()
    if target["setup"]:
        adapter.functions[target["setup"]]()
    return session


def _spread_bytes(request: RunRequest) -> int:
    """What the huge operands of a request map, and leave untouched."""
    stacks = {name: unpack(request["operands"][name]) for name in request["call"]["spread"]}
    return sum(
        (REACH + stacks[name][0].size // len(rows) * length) * (8 if request["widened"] else stacks[name].itemsize)
        for name, (_, length, rows) in request["call"]["spread"].items()
    )


def _poison_memory(byte: int) -> None:
    """Have glibc fill what it hands out, so that reading uninitialised memory shows, and differently each time."""
    if _MALLOPT is not None:
        _MALLOPT(_M_PERTURB, byte)


def _limit_memory(extra_bytes: int | None) -> float:
    """Allow this much on top of what the framework has already mapped. Returns where half of that is used."""
    mapped = _mapped_bytes()
    if extra_bytes is None or not mapped:
        return math.inf
    with contextlib.suppress(ValueError):  # the hard limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (mapped + extra_bytes, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    return mapped + extra_bytes / 2


def _mapped_bytes() -> int:
    """Only Linux says; elsewhere this is 0."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:  # noqa: PTH123 - this runs for every batch
            return int(file.read(200).split()[5]) * resource.getpagesize()
    except OSError:
        return 0
