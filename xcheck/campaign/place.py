"""What results, findings and timings in a report have in common."""

import msgspec


class Place(msgspec.Struct, kw_only=True):
    """Where something was run."""

    backend: str
    version: str
    device: str
    mode: str
    api: str
    op: str
