"""The side of the plugin that keeps the run's account: never in an xdist worker."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pytest

from ..checks.core import listed
from ..errors import ResultsError
from ..results import accepting, page
from ..results.folder import REPORT, RunFolder
from ..results.record import RowRecord
from ..results.saved import SavedRun
from ..running import transfer
from . import junit, options
from .declaring import DECISIVE_ROW
from .html import UsersReport
from .outcomes import complaint
from .single import SinglePlugin
from .terminal import Terminal


class Recorder(SinglePlugin):
    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self._folder = RunFolder(options.run_folder(config))
        self._records: dict[str, RowRecord] = {}
        self._unreported: dict[str, pytest.TestReport | None] = {}
        """The tests without an outcome, and the report of the setup of each that has begun."""
        self._unsaved: str | None = None
        self._uncounted: str | None = None
        self._report_problem: str | None = None
        self._passed = False
        self.terminal = Terminal(config)
        self._users_report = UsersReport(config)
        config.pluginmanager.register(self._users_report)

    def begin(self, plan: dict[str, str]) -> None:
        """Take each test's record, as JSON."""
        records = [RowRecord.model_validate_json(record) for record in plan.values()]
        self._records = {record.row: record for record in records}
        self._unreported = dict.fromkeys(plan)
        with self._saving():
            self._folder.write_summary(records)
        self.terminal.header(records)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self._unreported.pop(report.nodeid, None)
        elif report.nodeid in self._unreported:
            self._unreported[report.nodeid] = report
        if row := getattr(report, "lab_row", None):
            with self._saving():
                transfer.store(vars(report).pop("lab_files", {}), self._folder)
                self._refresh(row)
                self._folder.write_summary(self._records.values())
            self.terminal.end_row(self._records[row])
        self._unsaved = self._unsaved or getattr(report, "lab_unsaved", None)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except ResultsError as error:
            self._unsaved = self._unsaved or str(error)

    def _refresh(self, row: str) -> None:
        self._records[row] = self._folder.read_record(row) or self._records[row]

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> Generator[None, pytest.TestShortLogReport, pytest.TestShortLogReport]:
        usual = yield
        status = getattr(report, "lab_status", None)
        return self.terminal.status(status, usual) if status else usual

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for row in [row for row, record in self._records.items() if not record.finished]:
            self._refresh(row)
        with self._saving():
            self._folder.write_summary(self._records.values())
            met = ((r.row, check) for r in self._records.values() for check in r.checks)
            if entries := accepting.entries_for(met):
                self._folder.write_json(accepting.ENTRIES, {"accept": entries})
        if session.exitstatus == pytest.ExitCode.OK:
            self._uncounted = self._failed_regardless()
            if self._unproved():
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
        self._passed = session.exitstatus == pytest.ExitCode.OK
        junit.describe(self._config, list(self._records.values()))
        junit.count_unfinished(self._config, self._unreported)
        self._write_report()

    def _write_report(self) -> None:
        try:
            run = SavedRun(self._folder.path)
            page.write(run)
            self._users_report.run = run
        except Exception as error:  # noqa: BLE001 - it must cost neither the verdict nor JUnit's file
            self._report_problem = f"{type(error).__name__}: {error}"

    def _failed_regardless(self) -> str | None:
        """An xfail mark or `pytest.exit` can keep a row's failure from pytest's own count."""
        strict = bool(options.given(self._config, "strict"))
        failed = [row for row, each in self._records.items() if complaint(each, strict=strict)]
        if not failed:
            return None
        return f"The run fails, whatever pytest counted, because of {listed(failed)}."

    def _unproved(self) -> str | None:
        """Return why a run in which nothing failed is still no success."""
        if known := self._unsaved or self._uncounted:
            return known
        if all(record.status == "SKIP" for record in self._records.values()):
            return "Every row was skipped, so nothing was tested."
        unjudged = [r for r in self._records.values() if r.skip and r.skip.unjudged]
        if unclean := [r.row for r in unjudged if r.steps and r.steps[-1].status == "NOT_CLEAN"]:
            return (
                f"{listed(unclean)} did not run, because the machine could not be made clean "
                "again. Give each row a fresh machine, such as one CI job for each --lab-rows ROW."
            )
        if unjudged:
            return (
                f"In {listed(r.row for r in unjudged)} an install, upgrade or uninstall failed, "
                "and could not be judged on this lab."
            )
        if {record.installed for record in self._records.values()} - {None} == {False}:
            return "No row saw the product install."
        decisive = self._records.get(self._config.stash.get(DECISIVE_ROW, ""))
        if decisive and decisive.status == "SKIP":
            return f"The row {decisive.row} reached no verdict, so the installer is not checked."
        return None

    def pytest_terminal_summary(self) -> None:
        records = list(self._records.values())
        self.terminal.summary(records, self._unproved(), self._folder.path, passed=self._passed)
        self.terminal.report(self._folder.path / REPORT, self._report_problem)
