"""The pytest plugin's hooks. A project that does not use xcheck pays for this file alone, so it imports only pytest."""

from collections.abc import Generator
from typing import Any

import pytest

from xcheck.testing.pytest_state import KEPT, RUNNING


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("xcheck", "differential tests of indexing operators").addoption
    add("--xcheck", action="append", default=[], metavar="BACKEND", help="Add one test for each of its native APIs.")
    add("--xcheck-cases", type=int, metavar="N", help="Cases for each API or check.")
    add("--xcheck-time", type=float, metavar="SECONDS", help="For all native APIs together, and for each check.")
    add("--xcheck-seed", type=int, metavar="N", help="Default: 0.")
    add("--xcheck-device", metavar="DEVICE", help="Default: cpu.")
    add("--xcheck-mode", choices=("eager", "compiled", "vmap", "all"), help="Default: eager.")
    add("--xcheck-size", choices=("small", "large", "all", "huge"), help="Default: all.")
    add("--xcheck-import", action="append", default=[], metavar="MODULE", help="Import this in each worker first.")
    add("--xcheck-baseline", metavar="FILE", help="Your accepted findings.")
    add("--xcheck-update-baseline", action="store_true", help="Add the new findings to it; drop its stale entries.")
    add("--xcheck-strict", action="store_true", default=None, help="Known findings fail too.")
    add("--xcheck-out", metavar="DIR", help="Write a report in a new folder here, linked as DIR/latest.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "xcheck: a test of a native API, added by --xcheck")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Gatherer(config))


@pytest.hookimpl(tryfirst=True)  # before -k and -m choose
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption("xcheck"):
        from xcheck.testing.pytest_items import NativeApis

        items += session.genitems(NativeApis.collector(session))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    RUNNING.append(item)
    try:
        return (yield)
    finally:
        RUNNING.pop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "teardown" and KEPT in item.stash:
        vars(report)["xcheck"] = item.stash[KEPT]
    return report


class _Gatherer:
    """Puts what all tests found into one report. Under xdist it lives in the main process."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.kept: list[dict[str, Any]] = []
        self.notes: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.kept += getattr(report, "xcheck", [])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.kept:
            from xcheck.testing.pytest_context import conclude

            self.notes = conclude(session, self.kept)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for note in self.notes:
            terminalreporter.write_line(f"xcheck: {note}")
