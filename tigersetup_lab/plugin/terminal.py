"""What a run says while it works, and at its end."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import get_args

import pytest

from ..checks.core import listed, shortened
from ..results import accepting, text
from ..results.record import RowRecord, RowStatus

_SHOWN_ENTRIES = 40


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    """Let progress through while a test's output is being captured."""
    capture = config.pluginmanager.get_plugin("capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


class Terminal:
    def __init__(self, config: pytest.Config) -> None:
        self._reporter: pytest.TerminalReporter | None = config.pluginmanager.get_plugin(
            "terminalreporter"
        )
        self._config = config
        self._verbosity = config.get_verbosity(pytest.Config.VERBOSITY_TEST_CASES)
        self._home = config.invocation_params.dir
        self._width = 0
        self._row: str | None = None

    def _write(self, words: str) -> None:
        if self._reporter:
            with uncaptured(self._config):
                self._reporter.write(words, flush=True)

    def _line(self, line: str, **markup: bool) -> None:
        if self._reporter:
            self._reporter.write_line(line, **markup)

    def header(self, plan: Sequence[RowRecord]) -> None:
        self._width = max(len(record.row) for record in plan)
        self._line(f"lab: {plan[0].lab.description}")
        for package in {str(r.package): r.package for r in plan if r.package}.values():
            self._line(text.plain(f"package: {package}"))
            self._line(text.plain(f"configuration: {package.configured_by}"))

    # By default each row gets a line, which grows step by step and ends in the verdict.

    def start_row(self, row: str) -> None:
        self._row = row
        if self._verbosity == 0:
            self._write(f"\n  {row:{self._width}}  ")

    def step(self, name: str) -> None:
        if self._verbosity >= 0:
            self._write(f"{text.plain(name)} > ")

    def end_row(self, record: RowRecord) -> None:
        if self._row != record.row:
            self.start_row(record.row)

    def status(self, status: str, usual: pytest.TestShortLogReport) -> pytest.TestShortLogReport:
        category, letter, word = usual
        if status == "WARN" and category == "passed":
            letter, word = "w", ("WARN", {"yellow": True})
        return pytest.TestShortLogReport(category, status if self._verbosity == 0 else letter, word)

    def summary(self, records: Sequence[RowRecord], unproved: str | None, folder: Path) -> None:
        if not self._reporter:
            return
        self._reporter.section("tigersetup-lab")
        failures = text.causes(records, "FAIL")
        for colour, causes in (("red", failures), ("yellow", text.causes(records, "WARN"))):
            for heading, lines in text.findings(causes):
                self._line(heading, bold=True, **{colour: True})
                for line in lines:
                    self._line(f"    {line}")
        if any(cause.first.about == "installer" for cause in failures):
            self._line(
                'To accept a finding, add its entry to "accept": [...] in lab-matrix.json, '
                f"and fill in the reason. All of them are in the results, in {accepting.ENTRIES}."
            )
        for label, notes in text.notes(records).items():
            for note, rows in notes.items():
                self._line(text.plain(f"{label} {listed(rows, 12)}: {note}"))
        self._acceptances(records)
        if unproved:
            self._line(unproved, red=True)
        counts = Counter(record.status for record in records)
        tally = ", ".join(
            f"{counts[status]} {status}" for status in get_args(RowStatus) if counts[status]
        )
        shown = folder.relative_to(self._home) if folder.is_relative_to(self._home) else folder
        self._line(f"{tally} on {records[0].lab.description}. Results: {shown}{os.sep}", bold=True)

    def _acceptances(self, records: Sequence[RowRecord]) -> None:
        accounts = accepting.coverage(records)
        used = [account for account in accounts if account.findings]
        for account in used[:_SHOWN_ENTRIES]:
            self._line(text.plain(f"Accepted in {listed(account.rows, 12)}: {account.heading}"))
            self._line(text.plain(f"    {listed(account.findings, 8)}"))
        if rest := used[_SHOWN_ENTRIES:]:
            self._line(f"{len(rest)} more entries accepted findings; the rows' records have each.")
        complaints = accepting.complaints(accounts, records)
        for complaint in complaints[:_SHOWN_ENTRIES]:
            self._line(text.plain(shortened(complaint, 1000)), yellow=True)
        if more := complaints[_SHOWN_ENTRIES:]:
            self._line(f"Likewise {len(more)} more entries.", yellow=True)

    def report(self, file: Path, problem: str | None) -> None:
        if problem:
            self._line(text.plain(f"The report was not written: {problem}"), red=True)
        else:
            self._line(f"Report: {file.as_uri()}")
