"""The job that times one case: its forward pass, its backward pass, and a plain copy beside each."""

from __future__ import annotations

import contextlib
import gc
import math
import os
import statistics
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

import numpy as np

from .calls import POSITIONAL, Message, Session
from .wire import unpack

_BLOCK_SECONDS = 0.002  # short enough that most blocks run undisturbed
_WAITS_PER_BLOCK, _LONGEST_BLOCK_SECONDS = 30, 0.1  # a block ends with a wait, which should cost little beside it
_FEWEST_BLOCKS, _MOST_BLOCKS = 3, 7
_SAMPLE_SECONDS = 0.02
_REFERENCE_BYTES = 2**22
_OWN_SCHEDSTAT = Path("/proc/thread-self/schedstat")


def timing(session: Session, request: Message) -> Message:
    """Seconds for each pass that is asked for. A pass that raises has its error instead."""
    adapter = session.adapter
    if session.device == "cpu":
        _set_threads(adapter, request["threads"])
    target = request["target"]
    session = Session(adapter, getattr(adapter, target["call"]), target)
    reply: Message = {}
    gc.disable()
    try:
        for phase, traffic in request["passes"].items():
            try:
                reply[phase] = _time_pass(session, request, phase, traffic)
            except Exception as error:
                reply[phase] = {"error": f"{type(error).__name__}: {error}"}
    finally:
        gc.enable()
        gc.collect()
    return reply


@cache
def _set_threads(adapter: Any, count: int) -> None:
    if hasattr(adapter, "set_threads"):
        adapter.set_threads(count)


def _time_pass(session: Session, request: Message, phase: str, traffic: int) -> Message:
    adapter = session.adapter
    tensors = {
        name: session.builder(dtype, request["views"].get(name))(unpack((dtype, shape, _mapped(path))))
        for name, (dtype, shape, path) in request["operands"].items()
        if phase == "backward" or name in POSITIONAL
    }
    wait = _waiter(session)
    wait(list(tensors.values()))
    start = perf_counter()
    call = _forward(session, request, tensors) if phase == "forward" else _backward(session, request, tensors)
    wait(call())
    first = perf_counter() - start
    if request["first_only"]:
        return {"first": first}
    times = {"call": _sample(call, wait), "reference": _sample(_reference, lambda result: None), "copy": 0.0}
    if hasattr(adapter, "copy"):
        source = adapter.to_tensor(np.ones(max(1, traffic // 8), np.float32), session.device)  # read once, written once
        times["copy"] = _sample(lambda: [adapter.copy(source)], wait)
    return times


def _mapped(path: str) -> Any:
    return np.memmap(path, mode="r") if Path(path).stat().st_size else b""


def _forward(session: Session, request: Message, tensors: dict[str, Any]) -> Callable[[], Any]:
    function, arguments = session.bound(request["attrs"]), tuple(tensors.values())
    return lambda: [function(*arguments)]


def _backward(session: Session, request: Message, tensors: dict[str, Any]) -> Callable[[], Any]:
    adapter, function, cotangent = session.adapter, session.bound(request["attrs"]), tensors.pop("cotangent")

    def tracked(*primals: Any) -> Any:
        data, *others = {**tensors, **dict(zip(request["wrt"], primals))}.values()
        return function(adapter.copy(data) if session.in_place else data, *others)

    _, pullback = adapter.vjp(tracked, *(tensors[name] for name in request["wrt"]))
    if not hasattr(adapter, "dense"):
        return partial(pullback, cotangent)
    return lambda: [adapter.dense(gradient) for gradient in pullback(cotangent) if gradient is not None]


def _waiter(session: Session) -> Callable[[Any], None]:
    """What returns once some tensors are computed. On a device with no hook for that, only reading them does."""
    synchronize = getattr(session.adapter, "synchronize", None if session.device == "cpu" else session.adapter.to_numpy)

    def wait(tensors: Any) -> None:
        for tensor in tensors:
            if synchronize is not None and tensor is not None:
                synchronize(tensor)

    return wait


def _sample(call: Callable[[], Any], wait: Callable[[Any], None]) -> float:
    """Seconds per call: the median over a few blocks of calls."""
    result = call()
    wait(result)
    idle = min(_block(partial(list, result), wait, 1) for _ in range(2))
    del result
    wanted = min(max(_BLOCK_SECONDS, _WAITS_PER_BLOCK * idle), _LONGEST_BLOCK_SECONDS)
    calls = 1
    while (seconds := _block(call, wait, calls)) < wanted / 2:
        calls = min(10 * calls, math.ceil(calls * wanted / seconds))
    blocks = min(max(_FEWEST_BLOCKS, int(_SAMPLE_SECONDS / seconds)), _MOST_BLOCKS)
    return statistics.median([seconds, *(_block(call, wait, calls) for _ in range(blocks - 1))]) / calls


def _block(call: Callable[[], Any], wait: Callable[[Any], None], calls: int) -> float:
    """Wall-clock seconds, less the time for which other programs kept this one off the CPU."""
    others = [task / "schedstat" for task in Path("/proc/self/task").glob("*") if task.name != str(os.getpid())]
    before = list(map(_usage, others))
    start, own = _now()
    for _ in range(calls - 1):
        call()
    wait(call())
    end, own_since = _now()
    ran, queued = (np.array([own_since, *map(_usage, others)]) - [own, *before]).T.tolist()
    seconds = end - start
    # Threads may have queued at the same time, so their delays cannot be added. One longer than the block began before.
    delay = max((one for one in queued if one < seconds), default=0)
    return float(min(seconds, max(seconds - max(delay, 0), *ran)))


def _now() -> tuple[float, tuple[float, float]]:
    """The clock and this thread's usage, with no preemption between the readings."""
    while True:
        queued, now, ran = _usage(_OWN_SCHEDSTAT)[1], perf_counter(), thread_time()
        if _usage(_OWN_SCHEDSTAT)[1] == queued:
            return now, (ran, queued)


def _usage(schedstat: Path) -> tuple[float, float]:
    """Seconds that a thread has run, and has been ready to run without a core. Only Linux says."""
    with contextlib.suppress(OSError):
        ran, queued, _ = schedstat.read_bytes().split()
        return int(ran) / 1e9, int(queued) / 1e9
    return 0.0, 0.0


@cache
def _reference_buffers() -> tuple[bytearray, bytearray]:
    return bytearray(b"x") * _REFERENCE_BYTES, bytearray(b"y") * _REFERENCE_BYTES


def _reference() -> list[int]:
    """Some interpreting and some moving of memory. No framework takes part, so only the machine can slow it."""
    source, target = _reference_buffers()
    target[:] = source
    return [sum(number * number for number in range(2000))]
