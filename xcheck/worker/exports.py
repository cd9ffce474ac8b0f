"""Exporting each function once for all the workers of a fork server, and telling a refusal from a fault."""

from __future__ import annotations

import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

_LENGTH_BYTES = 8


class CannotConvert(Exception):
    """The exporter raised an error, and so made no model that could be wrong."""


class Exports:
    """Stands in for an adapter's `export`.

    The workers share a file that has no name and ends with them, so a rebuilt exporter never meets an old model.
    """

    def __init__(self, export: Callable[..., bytes]) -> None:
        self.export = export
        self.file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self.read = 0
        self.models: dict[str, bytes | str] = {}  # or why there is none

    def __call__(self, function: Any, operands: Sequence[Any], **options: Any) -> bytes:
        key = repr((function.identity, [(tuple(one.shape), one.dtype) for one in operands], options))
        if key not in self.models:
            self._catch_up()
        if key not in self.models:
            try:
                self.models[key] = self.export(function, operands, **options)
            except Exception as error:
                self.models[key] = f"{type(cause := _first_cause(error)).__name__}: {cause}"
            record = pickle.dumps((key, self.models[key]))
            self.file.write(len(record).to_bytes(_LENGTH_BYTES, "big") + record)
        if isinstance(model := self.models[key], str):
            raise CannotConvert(model)
        return model

    def _catch_up(self) -> None:
        while header := os.pread(self.file.fileno(), _LENGTH_BYTES, self.read):
            size = int.from_bytes(header, "big")
            key, self.models[key] = pickle.loads(os.pread(self.file.fileno(), size, self.read + _LENGTH_BYTES))
            self.read += _LENGTH_BYTES + size


def _first_cause(error: BaseException) -> BaseException:
    """An exporter's own message may be a page of advice."""
    return error if error.__cause__ is None else _first_cause(error.__cause__)
