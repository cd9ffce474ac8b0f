"""The exceptions that xcheck raises on purpose, and the wording of their messages."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 12


class XcheckError(Exception):
    """xcheck could not do what was asked. The message is complete without a traceback."""


class UsageError(XcheckError, ValueError):
    """An argument or an input file is wrong."""


class BackendError(XcheckError):
    """A framework could not be installed or started."""


def unknown(what: str, name: object, choices: Iterable[object]) -> UsageError:
    """The error for a name that is not among `choices`, with the near match where there is one."""
    names = list(dict.fromkeys(map(str, choices)))
    message = f"unknown {what} {name!r}."
    by_last_part = [choice for choice in names if choice.endswith(f".{name}")]
    if (
        near := by_last_part
        or get_close_matches(str(name), names, n=1)
        or get_close_matches(str(name).lower(), names, n=1)
    ):
        message += f" Did you mean {near[0]!r}?"
    if 0 < len(names) <= MOST_CHOICES_LISTED:
        message += f" Choose from: {', '.join(names)}."
    return UsageError(message)


def printable(text: str, keep: str = "") -> str:
    """Text from a user or a framework, with control characters, other than those in `keep`, spelled out."""
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)
