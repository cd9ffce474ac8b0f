"""Answering one request."""

from __future__ import annotations

import sys

from .calls import Session, WrongDevice
from .messages import Reply, Request
from .timing import time_passes


def answer(session: Session, request: Request) -> Reply:
    try:
        if request["job"] == "run":
            return Reply(answer=session.run(request), last=session.has_lost_device)
        if request["job"] == "timing":
            return Reply(answer=time_passes(session, request))
        if request["job"] == "script":
            return Reply(answer=_run_script(request["text"]), last=True)
        if request["job"] == "device_name":
            return Reply(answer=[str(session.adapter.device_name(session.device) or "")])
        # Looking for devices is a job because it may start a driver, which does not survive a fork.
        return Reply(answer=list(session.adapter.devices()) if request["job"] == "devices" else _libraries())
    except WrongDevice as reason:
        return Reply(fatal=str(reason))


def _run_script(text: str) -> str:
    try:
        exec(compile(text, "reproducer.py", "exec", dont_inherit=True), {"__name__": "__main__"})
    except Exception as error:
        return type(error).__name__
    return ""


def _libraries() -> list[str]:
    """The user's own modules are left out: they may run operators on import, and a fork after that can hang."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if "site-packages" in str(file) or "dist-packages" in str(file)]
