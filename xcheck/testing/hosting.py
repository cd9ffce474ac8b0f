"""Where a user's functions run: in which framework, on which device, and in which process."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from xcheck.backends.backend import Backend, resolve
from xcheck.backends.dialect import Dialect, Mode
from xcheck.backends.loading import load_dialect
from xcheck.backends.process import Host, host_for
from xcheck.errors import unknown
from xcheck.execute.unit import OwnFunction, Unit
from xcheck.testing.framework import Framework
from xcheck.testing.function import pickled
from xcheck.testing.inline import InlineHost
from xcheck.testing.narrowing import CALL

_PATIENCE = 0.5
_CASES_PER_BATCH = 6  # a check is short, and in a short search new shapes find more than more values


@dataclass(frozen=True)
class Hosting:
    framework: str | Framework | None
    device: str
    mode: Mode
    env: Mapping[str, str]
    isolate: bool
    test: str

    @property
    def variables(self) -> tuple[tuple[str, str], ...]:
        return tuple(sorted((str(name), str(value)) for name, value in self.env.items()))

    def base_dialect(self, default: str = "numpy") -> Dialect:
        """The framework's own, with a pace that suits a check."""
        framework = self.framework or default
        dialect = load_dialect(framework if isinstance(framework, str) else "numpy")
        if self.mode not in dialect.file.pace:
            raise unknown(f"mode for {dialect.name}", self.mode, dialect.file.pace)
        paces = {name: msgspec.structs.replace(pace, all_probes=False) for name, pace in dialect.file.pace.items()}
        if paces["eager"].patience <= 1:  # a dialect asks for more only where even an eager call compiles
            most = max(_CASES_PER_BATCH, paces["eager"].min_cases_per_batch)
            paces["eager"] = msgspec.structs.replace(paces["eager"], patience=_PATIENCE, max_cases_per_batch=most)
        views = dialect.file.views if isinstance(framework, str) else []
        name = framework if isinstance(framework, str) else "custom"
        return replace(dialect, name=name, file=msgspec.structs.replace(dialect.file, pace=paces, views=views))

    def unit(self, dialect: Dialect, function: Callable[..., Any], keywords: list[str], **fields: Any) -> Unit:
        """`dialect` has the one API that stands for `function`. `fields` are those of an OwnFunction."""
        (api,) = dialect.apis.values()
        additions = self._additions(function)
        sent = pickled(additions, function) if self.isolate else None
        own = OwnFunction(keywords, tuple(additions), sent, self.test, **fields)
        return Unit(self._backend(dialect), api, self.device, self.mode, own)

    def host(self, unit: Unit, function: Callable[..., Any]) -> Host:
        return host_for(unit.backend) if self.isolate else InlineHost(unit.backend, self._additions(function))

    def _additions(self, function: Callable[..., Any]) -> dict[str, Any]:
        return {CALL: function} | (self.framework.hooks() if isinstance(self.framework, Framework) else {})

    def _backend(self, dialect: Dialect) -> Backend:
        """The function runs in this interpreter, wherever else its framework may be installed."""
        backend = resolve(f"{'numpy' if dialect.name == 'custom' else dialect.name}={sys.executable}")
        sys_path = tuple(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
        return replace(backend, label=dialect.name, dialect=dialect, variables=self.variables, sys_path=sys_path)
