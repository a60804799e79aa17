"""``report.html``: pytest-html's page, with the saved run in its summary.

pytest-html gets a configuration of its own and hears of the rows from their records. So a run and
``tigersetup-lab report`` write the same page, and a user's ``--html`` and hooks are left alone.
"""

import os
import time
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import pytest
from pytest_html import plugin as pytest_html

from ..checks.core import shortened
from ..results import page, text
from ..results.folder import REPORT
from ..results.record import RowRecord
from ..results.saved import SavedRun

_OUTCOMES: dict[str, Literal["passed", "failed", "skipped"]] = {
    "PASS": "passed",
    "WARN": "passed",
    "FAIL": "failed",
    "ERROR": "failed",
    "SKIP": "skipped",
}


class Summary:
    """Puts the run where no script is needed to see it: pytest-html's table is drawn by one."""

    def __init__(self, run: SavedRun, page_folder: Path) -> None:
        self._run, self._page_folder = run, page_folder

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str]) -> None:
        try:
            way = Path(os.path.relpath(self._run.folder.path, self._page_folder))
        except ValueError:  # on another drive
            way = self._run.folder.path.absolute()
        prefix.append(page.render(self._run, "" if way == Path() else f"{way.as_posix()}/"))


def join_users_report(config: pytest.Config, run: SavedRun) -> None:
    """Show the run in the report of a user's own ``--html`` too."""
    if path := config.getoption("htmlpath", None):
        file = config.invocation_params.dir / Path(os.path.expandvars(path)).expanduser()
        config.pluginmanager.register(Summary(run, file.parent))


def write_report(run: SavedRun) -> Path:
    config = pytest.Config(pytest.PytestPluginManager())
    pytest_html.pytest_addhooks(config.pluginmanager)
    config.pluginmanager.register(pytest_html)
    config.pluginmanager.register(Summary(run, run.folder.path))
    report = _Report(run, config)
    for record in run.records:
        for phase in _phases(record):
            report.pytest_runtest_logreport(phase)
    report.pytest_sessionfinish(SimpleNamespace(config=config))
    return run.folder.path / REPORT


class _Report(pytest_html.SelfContainedReport):  # type: ignore[misc]
    def __init__(self, run: SavedRun, config: pytest.Config) -> None:
        data = pytest_html.ReportData(config)
        template = pytest_html._read_template([Path(pytest_html.__file__).with_name("resources")])
        styles = Path(__file__).with_name("html_frame.css").read_text(encoding="utf-8")
        super().__init__(REPORT, config, data, template, styles)
        data.title = text.plain(f"{run.verdict}: run {run.name} on {' and '.join(run.labs)}")
        data.set_data("renderCollapsed", ["all"])
        self._suite_start_time = time.time() - sum(record.seconds for record in run.records)
        self._folder = run.folder

    def _write_report(self, rendered_report: str) -> None:
        self._folder.write(REPORT, rendered_report.encode())


def _phases(record: RowRecord) -> list[pytest.TestReport]:
    # pytest-html escapes a test's log, but not its id.
    name = escape(text.plain(f"{record.family}/{record.row}"))
    log = text.plain(record.skip.reason) if record.skip else shortened(text.failure(record), 4000)
    place, outcome = (name, None, name), _OUTCOMES[record.status]
    return [
        pytest.TestReport(name, place, {}, outcome, log, "call", duration=record.seconds),
        pytest.TestReport(name, place, {}, "passed", None, "teardown"),
    ]
