"""The job that lists devices. It is a job because looking may start a driver, which does not survive a fork."""

from __future__ import annotations

from .calls import Message, Session


def devices(session: Session, request: Message) -> list[str]:
    return list(session.adapter.devices()) if hasattr(session.adapter, "devices") else ["cpu"]
