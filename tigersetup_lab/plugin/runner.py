"""The side of the plugin that runs rows: in pytest's only process, or in each xdist worker."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from ..errors import InputError, LabError
from ..installers.package import Package
from ..labs.contract import Lab
from ..lifecycle.attempts import References
from ..results.folder import RunFolder
from ..results.record import Error, RowRecord
from ..results.schemas import validator
from ..running import transfer
from ..running.choose_lab import LabKind, choose_lab
from ..running.choose_package import Packages
from ..running.plan import Declaration, refuse_missing_inputs, refuse_other_baselines
from ..running.row import Row
from ..running.secret_arguments import learn_package
from ..running.sessions import Sessions
from ..running.settings import Settings
from . import options, selection
from .cancelling import Cancelling
from .console import Console
from .declaring import REFUSAL
from .hooks import gathered
from .masking import MaskedReports, given_secrets
from .outcomes import Outcomes
from .recorder import Recorder
from .single import SinglePlugin


class Runner(SinglePlugin):
    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self._from_controller: dict[str, Any] = getattr(config, "workerinput", {})
        self._worker: str | None = self._from_controller.get("workerid")
        self._rows: dict[pytest.Item, Declaration] = {}
        self._records: dict[pytest.Item, RowRecord] = {}
        self._plan_sent = False
        self._collected = 0
        self._secrets = given_secrets(config)
        self.references: dict[tuple[int, str], References] = {}

    @cached_property
    def settings(self) -> Settings:
        return options.settings(self._config)

    @cached_property
    def _packages(self) -> Packages:
        packages = Packages(
            self.settings,
            self._announce,
            gathered(self._config.hook.pytest_tigersetup_technologies),
        )
        if self._borrowed:
            packed, files = self._from_controller["lab_package"]
            packages.named = transfer.unpack(packed, files, self._borrowed / "inputs")
        return packages

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self._unstarted, strict=self.settings.strict)

    @cached_property
    def _folder(self) -> RunFolder:
        results = self._borrowed or self.settings.results
        return RunFolder(results / options.run_id(self._config), self._secrets)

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
    def _kind(self) -> LabKind:
        return choose_lab(gathered(self._config.hook.pytest_tigersetup_labs), self.settings)

    @cached_property
    def lab(self) -> Lab:
        Cancelling.of(self._config)
        lab = self._kind.open(self.settings, self._announce)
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
            baseline = self.settings.baseline or self._kind.baselines[0]
            declared = selection.declare(items, replace(self.settings, baseline=baseline))
            rows = {item: row.on(self._kind) for item, row in declared.items()}
            self._collected = len(rows)
            if self.settings.rows:
                selection.keep_named(self._config, items, rows, self.settings.rows)
        yield
        selection.order_by_baseline(items, rows)
        self._rows = {item: rows[item] for item in items if item in rows}
        with self._refusals(items):
            if items and not self._rows and options.typed_a_product(self._config):
                raise InputError(
                    "None of the selected tests is a row, so the installer would not be tested. "
                    "Select tests that use the fixture `row`, or run `tigersetup-lab check`."
                )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._rows = {item: self._rows[item] for item in session.items if item in self._rows}
        if not self._rows:
            return
        given = self._config.option
        stopped = session.testsfailed and not given.continue_on_collection_errors
        only_lists = given.collectonly or getattr(given, "setupplan", False)
        if not (stopped or only_lists):
            with self._refusals(session.items):
                self._prepare()

    def _prepare(self) -> None:
        if self._from_controller.get("lab_run_existed"):
            self._folder.refuse_existing()
        if self._config.getoption("setuponly", False):
            raise InputError("With --setup-only no row reaches a verdict. Use --setup-plan.")
        if self._from_controller.get("lab_dist") == "each":
            raise InputError("A row has one result, so it runs once. Leave out --dist each.")
        kind = self._kind
        if self._worker and not kind.parallel:
            raise InputError(f"The lab {kind.name} runs rows in series. Leave out -n and --tx.")
        if kind.needs_named_product:
            if not self._packages.named:
                raise InputError(
                    f"On the lab {kind.name} the product must be named, so that nobody accepts a "
                    "sample by mistake. Add --lab-installer or --lab-package."
                )
            if self.settings.rows:
                refuse_missing_inputs(self._rows.values(), self._packages.named)
        refuse_other_baselines(self._rows.values(), kind)
        packages = {item: self.package_of(item) for item in self._rows}
        for package in {id(package): package for package in packages.values()}.values():
            learn_package(self._secrets, package)
        self._anticipate(list(self._rows))
        self._records = {i: row.record(self.lab, packages[i]) for i, row in self._rows.items()}
        whole = len(self._rows) == self._collected and not selection.narrowed(self._config)
        for record in self._records.values():
            record.whole_run = whole
        self._config.pluginmanager.register(self._outcomes)
        self._config.pluginmanager.register(MaskedReports(self._secrets))
        # Slow to import, and free while the first machine boots.
        validator("row")
        if not self._worker:
            self._folder.create()
            Recorder.of(self._config).begin(self._plan())

    def _plan(self) -> dict[str, str]:
        """By test, its row's record as it would be stored."""
        return {i.nodeid: self._folder.as_json(r).decode() for i, r in self._records.items()}

    def _anticipate(self, items: list[pytest.Item]) -> None:
        rows = ((self._rows[item], self.package_of(item)) for item in items)
        baselines = (row.baseline for row, package in rows if not row.obstacle(self.lab, package))
        self.lab.anticipate(next(baselines, None))

    def package_of(self, item: pytest.Item) -> Package:
        return self._packages.for_row(self._rows[item].traits, self._rows[item].family)

    def new_sessions(self) -> Sessions:
        run = self.settings.session or f"tigersetup-{options.run_id(self._config)}"
        return Sessions(self.lab, f"{run}-{self._worker}" if self._worker else run, self._announce)

    def start(self, item: pytest.Item, sessions: Sessions) -> Row:
        if item not in self._records:
            pytest.fail(
                "This test asks for the fixture `row` while it runs, which is too late to plan "
                "it. Name `row` among its arguments.",
                pytrace=False,
            )
        declared, package = self._rows[item], self.package_of(item)
        self._records[item].error = Error(message="The row did not finish.")
        record = self._records[item].model_copy(deep=True)
        record.skip = declared.obstacle(self.lab, package)
        row = Row(
            record,
            self._folder,
            sessions,
            package.matrix.accept,
            self._show_step,
            package.installer.technology,
        )
        self._outcomes.running[item] = row
        if earlier := self._outcomes.failures.get(declared.id):
            row.note_earlier_failure(earlier)
        if not self._worker:
            Recorder.of(self._config).terminal.start_row(declared.id)
        return row

    def _unstarted(self, item: pytest.Item) -> Row | None:
        if item not in self._records:
            return None
        return Row(self._records[item].model_copy(deep=True), self._folder, self.new_sessions())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if item not in self._records:
            return
        self._outcomes.running[item].need(*self._rows[item].capabilities)
        # A worker is not told which rows it will get.
        order = [item] if self._worker else list(self._rows)
        self._anticipate(order[order.index(item) + 1 :])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """A worker's reports carry what the controller has no other way to learn."""
        report = yield
        if self._worker and item in self._records and not self._plan_sent:
            self._plan_sent = True
            vars(report).update(lab_plan=self._plan())
        if self._borrowed and hasattr(report, "lab_row"):
            vars(report).update(lab_files=transfer.collect(self._folder))
        return report

    def _show_step(self, name: str) -> None:
        if not self._worker:
            Recorder.of(self._config).terminal.step(self._secrets.text(name))

    def _announce(self, message: str) -> None:
        Console.of(self._config).announce(self._secrets.text(message))

    @contextmanager
    def _refusals(self, items: list[pytest.Item] | None = None) -> Iterator[None]:
        try:
            yield
        except (InputError, LabError) as error:
            message = self._secrets.text(str(error))
            if not self._worker:
                raise pytest.UsageError(message) from None
            # A worker's exception would end as an internal error; a collection error is relayed.
            failed = pytest.CollectReport(REFUSAL, "failed", message, None)
            self._config.hook.pytest_collectreport(report=failed)
            (items or []).clear()
