"""The side of the plugin that runs rows: in pytest's only process, or in each xdist worker."""

import gc
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from ..errors import InputError, LabError, ResultsError
from ..evidence.base import EvidenceMissing
from ..installers.package import Package
from ..labs.contract import Lab
from ..results import text
from ..results.folder import RunFolder
from ..results.record import Error, RowRecord, Skip
from ..results.schemas import validator
from ..running import transfer
from ..running.attempts import References
from ..running.choose_lab import lab_name, open_lab
from ..running.choose_package import Packages
from ..running.plan import Declaration, refuse_missing_inputs
from ..running.row import Row, RowEnded
from ..running.sessions import Sessions
from ..running.settings import Settings
from . import options, selection
from .recorder import Recorder
from .terminal import uncaptured

_RUNNER = pytest.StashKey["Runner"]()


class Runner:
    @classmethod
    def of(cls, config: pytest.Config) -> "Runner":
        if _RUNNER not in config.stash:
            config.stash[_RUNNER] = cls(config)
            config.pluginmanager.register(config.stash[_RUNNER])
        return config.stash[_RUNNER]

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._from_controller: dict[str, Any] = getattr(config, "workerinput", {})
        self._worker: str | None = self._from_controller.get("workerid")
        self._rows: dict[pytest.Item, Declaration] = {}
        self._records: dict[pytest.Item, RowRecord] = {}
        self._running: dict[pytest.Item, Row] = {}
        self._plan_sent = False
        self.references: dict[tuple[int, str], References] = {}

    @cached_property
    def settings(self) -> Settings:
        return Settings.read(options.all_given(self._config))

    @cached_property
    def _packages(self) -> Packages:
        packages = Packages(self.settings, self._announce)
        if self._borrowed:
            packed, files = self._from_controller["lab_package"]
            packages.named = transfer.unpack(packed, files, self._borrowed / "inputs")
        return packages

    @cached_property
    def _folder(self) -> RunFolder:
        return RunFolder((self._borrowed or self.settings.results) / options.run_id(self._config))

    @cached_property
    def _borrowed(self) -> Path | None:
        """On another host than the controller's: a folder for the inputs and the results."""
        if "lab_package" not in self._from_controller:
            return None
        folder = TemporaryDirectory(prefix="tigersetup-worker-")
        self._config.add_cleanup(folder.cleanup)
        return Path(folder.name)

    @cached_property
    def packed_package(self) -> tuple[bytes, transfer.Files]:
        with self._refusals():
            return transfer.pack(self._packages.named)

    @cached_property
    def lab(self) -> Lab:
        self._end_cleanly_on_sigterm()
        lab = open_lab(self.settings, self._announce)
        self._config.add_cleanup(lab.close)
        return lab

    def examine_inputs(self) -> None:
        """Refuse bad input before collection, and before any xdist worker starts."""
        with self._refusals():
            self._folder.refuse_existing()
            _ = self._packages.named

    def choose(self, items: list[pytest.Item]) -> Generator[None]:
        """Wraps pytest's own selection: rows must have their markers before ``-m`` looks."""
        rows = {}
        with self._refusals(items):
            rows = selection.declare(items, self.settings)
            if self.settings.rows:
                selection.keep_named(self._config, items, rows, self.settings.rows)
        yield
        selection.order_by_baseline(items, rows)
        self._rows = {item: rows[item] for item in items if item in rows}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # Rows bring hundreds of model classes, which every full collection would walk again.
        gc.freeze()
        self._rows = {item: self._rows[item] for item in session.items if item in self._rows}
        if self._rows and not self._config.option.collectonly and not session.testsfailed:
            with self._refusals(session.items):
                self._prepare()

    def _prepare(self) -> None:
        if self._from_controller.get("lab_run_existed"):
            self._folder.refuse_existing()
        if lab_name(self.settings) == "tigerwinlab":
            if self._worker:
                raise InputError("TigerWinLab runs rows in series. Leave out -n and --tx.")
            if not self._packages.named:
                raise InputError(
                    "On TigerWinLab the product must be named, so that nobody accepts a sample "
                    "by mistake. Add --lab-installer or --lab-package."
                )
            if self.settings.rows:
                refuse_missing_inputs(self._rows.values(), self._packages.named)
        packages = {item: self.package_of(item) for item in self._rows}
        self._anticipate(list(self._rows))
        self._records = {i: row.record(self.lab, packages[i]) for i, row in self._rows.items()}
        # Slow to import, and free while the first machine boots.
        validator("row")
        if not self._worker:
            self._folder.create()
            Recorder.of(self._config).begin(list(self._records.values()))

    def _anticipate(self, items: list[pytest.Item]) -> None:
        for item in items:
            if not self._rows[item].obstacle(self.lab, self.package_of(item)):
                self.lab.anticipate(self._rows[item].baseline)
                return

    def package_of(self, item: pytest.Item) -> Package:
        return self._packages.for_row(self._rows[item].traits, self._rows[item].family)

    def new_sessions(self) -> Sessions:
        run = self.settings.session or f"tigersetup-{options.run_id(self._config)}"
        return Sessions(self.lab, f"{run}-{self._worker}" if self._worker else run, self._announce)

    def start(self, item: pytest.Item, sessions: Sessions) -> Row:
        declared, package, record = self._rows[item], self.package_of(item), self._records[item]
        record.error = Error(message="The row did not finish.")
        row = self._running[item] = Row(
            record.model_copy(deep=True),
            self._folder,
            sessions,
            package.matrix.accept,
            self._show_step,
        )
        if not self._worker:
            Recorder.of(self._config).terminal.start_row(declared.id)
        return row

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        """Turn the row's checks into the test's outcome."""
        __tracebackhide__ = True
        if (row := self._running.get(pyfuncitem)) is None:
            return (yield)
        try:
            yield
        except (RowEnded, EvidenceMissing) as ending:
            row.finish(ending)
        except BaseException as error:
            if isinstance(error, pytest.skip.Exception):
                row.record.skip = Skip(reason=error.msg or "skipped", lacking="package")
                row.finish()
            else:
                row.finish(error)
                raise
        else:
            row.finish()
        self._conclude(row.record)
        return True

    def _conclude(self, record: RowRecord) -> None:
        strict = self.settings.strict
        if record.skip and strict and record.skip.lacking == "lab":
            pytest.fail(text.plain(f"--lab-strict: {record.skip.reason}"), pytrace=False)
        if record.skip:
            pytest.skip(text.plain(record.skip.reason))
        if record.status in ("FAIL", "ERROR") or (strict and record.status == "WARN"):
            pytest.fail(text.failure(record), pytrace=False)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        __tracebackhide__ = True
        if (row := self._running.get(item)) is None:
            return
        declared = self._rows[item]
        if obstacle := declared.obstacle(self.lab, self.package_of(item)):
            row.record.skip = obstacle
            row.finish()
            self._conclude(row.record)
        row.need(*declared.capabilities)
        order = list(self._rows)
        if not self._worker:
            self._anticipate(order[order.index(item) + 1 :])

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item not in self._records:
            return report
        if self._worker and not self._plan_sent:
            self._plan_sent = True
            vars(report).update(lab_plan=[r.model_dump_json() for r in self._records.values()])
        if report.when == "call" or (report.when == "setup" and not report.passed):
            try:
                record = self._final_record(item, report, call)
            except ResultsError as error:
                item.session.shouldfail = "results cannot be saved"
                vars(report).update(lab_unsaved=str(error))
            else:
                vars(report).update(lab_row=record.row, lab_status=record.status)
                if self._borrowed:
                    vars(report).update(lab_files=transfer.collect(self._folder))
        return report

    def _final_record(
        self, item: pytest.Item, report: pytest.TestReport, call: pytest.CallInfo[None]
    ) -> RowRecord:
        row = self._running.pop(item, None)
        row = row or Row(self._records[item], self._folder, self.new_sessions())
        if call.excinfo and isinstance(call.excinfo.value, ResultsError):
            raise call.excinfo.value
        if call.excinfo and not row.record.finished:
            # It never got as far as its body: a mark skipped it, or a fixture broke.
            if report.skipped:
                row.record.skip = Skip(reason=str(call.excinfo.value), lacking="package")
            row.finish(None if report.skipped else call.excinfo.value)
        return row.record

    def _show_step(self, name: str) -> None:
        if not self._worker:
            Recorder.of(self._config).terminal.step(name)

    def _announce(self, message: str) -> None:
        with uncaptured(self._config):
            if self._worker:
                print(f"{self._worker}: {text.plain(message)}", file=sys.__stderr__, flush=True)
            elif terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
                terminal.write_line(text.plain(message))
                terminal.flush()

    @contextmanager
    def _refusals(self, items: list[pytest.Item] | None = None) -> Iterator[None]:
        try:
            yield
        except (InputError, LabError) as error:
            if not self._worker:
                raise pytest.UsageError(str(error)) from None
            # A worker's exception would end as an internal error; a collection error is relayed.
            failed = pytest.CollectReport("tigersetup-lab", "failed", str(error), None)
            self._config.hook.pytest_collectreport(report=failed)
            (items or []).clear()

    def _end_cleanly_on_sigterm(self) -> None:
        """CI cancels a job with SIGTERM, which would otherwise skip every finalizer."""
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
            self._config.add_cleanup(lambda: signal.signal(signal.SIGTERM, earlier) and None)  # type: ignore[arg-type]
