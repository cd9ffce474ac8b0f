"""Every dialect, for what looks across all backends."""

import logging
from functools import cache
from importlib.metadata import entry_points

from xcheck.backends.dialect import Dialect
from xcheck.backends.loading import ENTRY_POINT_GROUP, dialect_names, load_dialect
from xcheck.errors import printable


@cache
def usable_dialects() -> tuple[Dialect, ...]:
    """A broken third-party backend is left out with a warning. It is an error only for one who asks for it."""
    dialects = []
    for name in dialect_names():
        try:
            dialects.append(load_dialect(name))
        except Exception as error:
            if name not in entry_points(group=ENTRY_POINT_GROUP).names:
                raise
            logging.getLogger("xcheck").warning(printable(f"Warning: backend {name!r} is left out. {error}"))
    return tuple(dialects)
