"""What a run says while it works, and at its end."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import pytest

from ..results import findings, summary, text
from ..results.record import RowRecord
from .console import Console

_COLOURS = {"PASS": "green", "FAIL": "red", "ERROR": "red"}
_FIT_A_SCREEN = 2
"""Past so many findings, the first has scrolled away when the run ends."""
_REPEATED_TITLES = 8


def _colour(status: str) -> dict[str, bool]:
    return {_COLOURS.get(status, "yellow"): True}


class Terminal:
    def __init__(self, config: pytest.Config) -> None:
        self._console = Console.of(config)
        speaks = config.pluginmanager.has_plugin("terminalreporter")
        self._verbosity = config.get_verbosity(pytest.Config.VERBOSITY_TEST_CASES) if speaks else 0
        self._home = config.invocation_params.dir
        self._width = 0
        self._row: str | None = None

    def header(self, plan: Sequence[RowRecord]) -> None:
        self._width = max(len(record.row) for record in plan)
        for line in summary.product(plan):
            self._console.line(line)
        if self._console.is_ours and self._verbosity == 0:
            self._console.line()

    # By default each row gets a line, which grows step by step and ends in the verdict.

    def start_row(self, row: str) -> None:
        self._row = row
        if self._verbosity == 0:
            self._console.end_line()
            start = "" if self._console.is_ours else "\n"
            self._console.write(f"{start}  {row:{self._width}}  ")

    def step(self, name: str) -> None:
        if self._verbosity >= 0:
            self._console.write(f"{text.plain(name)} > ")

    def end_row(self, record: RowRecord) -> None:
        if self._row != record.row:
            self.start_row(record.row)
        if self._console.is_ours and self._verbosity == 0:
            outcome = text.outcome(record)
            self._console.write(outcome, **_colour(outcome))
            self._console.end_line()
            self._row = None

    def status(self, status: str, usual: pytest.TestShortLogReport) -> pytest.TestShortLogReport:
        category, letter, word = usual
        if status == "WARN" and category == "passed":
            letter, word = "w", ("WARN", {"yellow": True})
        return pytest.TestShortLogReport(category, status if self._verbosity == 0 else letter, word)

    def summary(
        self, records: Sequence[RowRecord], unproved: str | None, folder: Path, *, passed: bool
    ) -> None:
        console, found = self._console, findings.numbered(records)
        shown = folder.relative_to(self._home) if folder.is_relative_to(self._home) else folder
        console.section("tigersetup-lab")
        for finding in found:
            console.line()
            console.line(finding.heading, bold=True, **_colour(finding.first.status))
            for line in finding.lines():
                console.line(_indented(line))
            for line in finding.to_accept():
                console.line(f"   {line}", light=True)
        self._paragraph([*summary.notes(records), *summary.accepted(records)])
        self._paragraph(summary.idle_entries(records), yellow=True)
        if any(finding.first.about == "installer" for finding in found):
            command = f'tigersetup-lab accept {_quoted(shown)} NUMBER --reason "..."'
            self._paragraph([f"To keep a finding on purpose: {text.plain(command)}"])
        verdict = f"{findings.verdict(found, passed=passed)}."
        self._paragraph([verdict], bold=True, **_colour("PASS" if passed else "FAIL"))
        if len(found) > _FIT_A_SCREEN:
            errors = {each.title: None for each in found if each.first.status == "FAIL"}
            for title in list(errors)[:_REPEATED_TITLES]:
                console.line(f"  - {title}", red=True)
        if unproved:
            console.line(unproved, red=True)
        console.line(f"Rows: {summary.tally(records)}")
        console.line(text.plain(f"Results: {shown}{os.sep}"))

    def _paragraph(self, lines: Iterable[str], **markup: bool) -> None:
        for number, line in enumerate(lines):
            if number == 0:
                self._console.line()
            self._console.line(line, **markup)

    def report(self, file: Path, problem: str | None) -> None:
        if problem:
            self._console.line(text.plain(f"The report was not written: {problem}"), red=True)
        else:
            self._console.line(f"Report: {file.as_uri()}")


def _indented(line: str) -> str:
    """Wrap it for a reader. In a log it stays one line, which can be searched for."""
    if not sys.stdout.isatty():
        return f"   {line}"
    return textwrap.fill(
        line,
        shutil.get_terminal_size().columns - 1,
        initial_indent=" " * 3,
        subsequent_indent=" " * 12,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _quoted(path: Path) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
