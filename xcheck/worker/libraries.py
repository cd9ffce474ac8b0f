"""The job that lists the installed modules that a worker has imported."""

from __future__ import annotations

import sys

from .calls import Message, Session


def libraries(session: Session, request: Message) -> list[str]:
    """The user's own modules are left out: they may run operators on import, and a fork after that can hang."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if "site-packages" in str(file) or "dist-packages" in str(file)]
