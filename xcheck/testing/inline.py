"""Running a user's function in this process, for a debugger."""

import bdb
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from xcheck.backends.backend import Backend
from xcheck.backends.process import Host, Worker, setup_message
from xcheck.worker import server
from xcheck.worker.jobs import answer
from xcheck.worker.messages import Reply, Request, Target


class InlineHost(Host):
    def __init__(self, backend: Backend, additions: dict[str, Any]) -> None:
        self.backend = backend
        server.load(setup_message(backend) | {"sys_path": None})
        self.adapter = server.with_additions({name: _quittable(function) for name, function in additions.items()})
        self.info = server.describe(self.adapter)

    def worker(self, target: Target) -> Worker:
        return _InlineWorker(self, target)

    def forget_preloads(self) -> None:
        pass


class _InlineWorker(Worker):
    def __init__(self, host: InlineHost, target: Target) -> None:
        super().__init__(host, target)
        try:
            self.session = server.open_session(host.adapter, target)
        except server.NoDevice as error:
            self._answer_in(Reply(fatal=str(error), lacks_device=True))
        self.used = False

    @property
    def is_fresh(self) -> bool:
        return not self.used

    def ask(self, request: Request, cpu_seconds: float) -> object:
        self.used = True
        reply = answer(self.session, request)
        if reply.get("last"):
            reply = Reply(fatal="an error left the device unusable. Without isolate=False, a new process takes over.")
        return self._answer_in(reply)

    def retire(self) -> int:
        self.used = False
        return 0


def _quittable(function: Callable[..., Any]) -> Callable[..., Any]:
    """Leaving the debugger ends the check, and is not taken for an error of the function."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except bdb.BdbQuit:
            raise KeyboardInterrupt from None

    return call


@contextmanager
def variables_set(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
