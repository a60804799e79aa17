"""Keep a row's record and its test's outcome in agreement: neither passes without the other."""

from collections.abc import Callable, Generator

import pytest

from ..errors import ResultsError
from ..evidence.base import EvidenceMissing
from ..results import text
from ..results.record import RowRecord, Skip
from ..running.row import Row, RowEnded


def complaint(record: RowRecord, *, strict: bool) -> str | None:
    """Return why this record fails its test, if it does."""
    if record.status in ("FAIL", "ERROR") or (strict and record.status == "WARN"):
        return text.failure(record)
    if strict and record.skip and record.skip.lacking == "lab":
        return text.plain(f"--lab-strict: {record.skip.reason}")
    return None


class Outcomes:
    def __init__(self, unstarted: Callable[[pytest.Item], Row | None], *, strict: bool) -> None:
        """`unstarted` makes the row of a test that never got as far as its `row` fixture."""
        self._unstarted, self._strict = unstarted, strict
        self.running: dict[pytest.Item, Row] = {}
        self.failures: dict[str, str] = {}
        """By row, what it failed of. Another plugin may run it again."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        try:
            return (yield)
        except BaseException as error:
            if item not in self.running:
                raise
            ending = error
        self._conclude(self.running[item], ending)
        pytest.skip("a fixture ended the row")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        if item not in self.running:
            return (yield)
        ending = None
        try:
            yield
        except BaseException as error:  # noqa: BLE001 - `_conclude` raises it again
            ending = error
        self._conclude(self.running[item], ending)

    def _conclude(self, row: Row, ending: BaseException | None) -> None:
        """Finish the row, and raise what pytest is to report, unless that is a pass."""
        __tracebackhide__ = True
        if isinstance(ending, pytest.skip.Exception):
            row.record.skip = Skip(reason=ending.msg or "skipped", lacking="package")
            ending = None
        row.finish(ending)
        if ending and not isinstance(ending, RowEnded | EvidenceMissing):
            raise ending
        if reason := complaint(row.record, strict=self._strict):
            pytest.fail(reason, pytrace=False)
        if row.record.skip:
            pytest.skip(text.plain(row.record.skip.reason))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        row = self.running.pop(item, None) if call.when == "teardown" else self.running.get(item)
        if call.when == "setup" and call.excinfo:
            row = row or self._unstarted(item)
        if row is None:
            return report
        try:
            if call.excinfo:
                self._hear(row, report, call.excinfo.value)
        except ResultsError as error:
            item.session.shouldfail = "results cannot be saved"
            vars(report).update(lab_unsaved=str(error))
            return report
        if row.record.finished and (call.excinfo or call.when == "call"):
            vars(report).update(lab_row=row.record.row, lab_status=row.record.status)
            vars(report).update(lab_failure=complaint(row.record, strict=False))
        return report

    def _hear(self, row: Row, report: pytest.TestReport, error: BaseException) -> None:
        """Record what only pytest has seen: a skip mark, or a fixture or subtest that broke."""
        record, broke = row.record, report.failed or hasattr(report, "wasxfail")
        if isinstance(error, ResultsError):
            raise error
        if report.when == "setup" and not record.finished:
            if report.skipped:
                record.skip = Skip(reason=str(error), lacking="package")
            row.finish(None if report.skipped else error)
        elif broke and not (record.finished and complaint(record, strict=self._strict)):
            row.break_down(error)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if failure := getattr(report, "lab_failure", None):
            self.failures[vars(report)["lab_row"]] = failure
