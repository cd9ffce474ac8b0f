"""What a check takes from the test run that it is part of, and what it leaves there."""

import sys
from collections.abc import Iterable
from pathlib import Path

from xcheck.backends.dialect import Dialect
from xcheck.config import Config
from xcheck.execute.unit import Unit
from xcheck.results.baseline import Baseline, read_baseline, shipped_baselines
from xcheck.results.schema import Report
from xcheck.spec.case import Case
from xcheck.spec.dtypes import Array
from xcheck.subject.protocol import Subject


class Context:
    """Outside pytest: the defaults, and no memory."""

    config = Config()
    test = ""
    updating = False  # whether the baseline is about to be written, and so need not exist

    def baselines(self, config: Config, shipped: bool, dialects: Iterable[Dialect] = ()) -> list[Baseline]:
        own = []
        if config.baseline is not None:
            own = [read_baseline(Path(config.baseline), missing_ok=self.updating)]
        return [*own, *(shipped_baselines(dialects) if shipped else ())]

    def show(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def earlier_failures(self, unit: Unit, subject: Subject) -> tuple[Case, ...]:
        return ()

    def keep(self, unit: Unit, report: Report, files: dict[str, Array]) -> None:
        pass
