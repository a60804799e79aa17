"""What the report says of the run as a whole."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Iterable
from datetime import UTC

from .. import accepting, findings, footprint, text
from ..record import RowRecord
from ..saved import SavedRun

_WORDS = {
    "FAIL": "failed",
    "ERROR": "broke",
    "UNFINISHED": "did not finish",
    "BLOCKED": "blocked",
    "WARN": "warned",
    "PASS": "passed",
    "SKIP": "skipped",
}

RowsBy = dict[str, list[str]]


def state(record: RowRecord) -> str:
    """Return the row's status, telling apart one that was cut short or blocked by another."""
    return text.outcome(record) if record.finished else "UNFINISHED"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def subject(run: SavedRun) -> str:
    """Name what was tested."""
    if len(run.packages) == 1:
        return run.packages[0].title
    return f"{len(run.packages)} packages" if run.packages else f"Run {run.name}"


def _catalogue_number(record: RowRecord) -> int:
    """Puts M2 before M10. Rows with names keep the order in which they ran."""
    numbered = re.fullmatch(r"[A-Z](\d{1,3})[a-z]?", record.row)
    return int(numbered[1]) if numbered else 0


class Overview:
    def __init__(self, run: SavedRun) -> None:
        self._run, self._records = run, run.records
        records = run.records
        counts = Counter(map(state, records))
        self.tally = [(key, counts[key], word) for key, word in _WORDS.items() if counts[key]]
        starts = [record.started_at.astimezone(UTC) for record in records if record.started_at]
        self.started = min(starts, default=None)
        self.seconds = sum(record.seconds for record in records)
        self.findings = findings.numbered(records)
        self.footprint = footprint.of_run(run)
        self.notes = text.notes(records)
        self.ignored = run.ignored()
        accounts = accepting.coverage(records)
        self.accepted = [account for account in accounts if account.findings]
        self.unused_entries = accepting.complaints(accounts, records)
        self._machines = {r.baseline: name for r in records if (name := _measured_name(r))}
        self.lab = next((r.lab for r in records if r.lab.lacks is not None), None)
        """None if the run did not record what its lab lacks."""

    @property
    def headline(self) -> str:
        """Say how grave it is, and why the verdict is not better."""
        counts = Counter(findings.SEVERITIES[each.first.status] for each in self.findings)
        found = f"The run found {' and '.join(counted(n, noun) for noun, n in counts.items())}."
        match self._run.verdict:
            case "FAIL":
                return f"{found} Any error fails it."
            case "ERROR":
                return "The run did not reach a verdict on the installer, so it fails."
            case "SKIP":
                return "Every row was skipped, so nothing was tested and the run fails."
            case "WARN" if self.findings:
                return f"{found} Warnings fail a run only with --lab-strict."
            case "WARN":
                return "The run found nothing wrong, but this lab could not run every row."
            case _ if self.accepted:
                return "The run found nothing wrong, apart from what lab-matrix.json accepts."
            case _:
                return "The run found nothing wrong."

    @property
    def troubles(self) -> dict[str, RowsBy]:
        """By title, then by text, the rows that fail the run without being a finding."""
        unjudged = _rows_by(
            (f"Try another lab: {r.skip.reason}.", r.row)
            for r in self._records
            if r.skip and r.skip.unjudged
        )
        troubles = {
            "A row broke, or did not finish": self.notes["ERROR"],
            "This lab could not judge the installer": unjudged,
        }
        tried = {r.row: r.installed for r in self._records if r.installed is not None}
        if self._run.verdict == "ERROR" and tried and not any(tried.values()) and not unjudged:
            troubles["The product was not installed"] = {"No row saw it install.": [*tried]}
        return {title: texts for title, texts in troubles.items() if texts}

    @property
    def blocked(self) -> RowsBy:
        """By the row that failed first."""
        return _rows_by((r.blocked_by or "", r.row) for r in self._records if state(r) == "BLOCKED")

    @property
    def simulated(self) -> RowsBy:
        return _rows_by((what, r.row) for r in self._records for what in r.simulated)

    @property
    def grid(self) -> dict[str, dict[str, list[RowRecord]]]:
        """By machine, then by family."""
        grid: dict[str, dict[str, list[RowRecord]]] = {}
        for record in self._records:
            family = grid.setdefault(self.machine(record), {}).setdefault(record.family, [])
            insort(family, record, key=_catalogue_number)
        return grid

    def machine(self, record: RowRecord) -> str:
        """Name it as it was measured: a baseline's name alone would pass Wine off as Windows."""
        baseline = record.baseline.removeprefix("TigerWinLab-")
        return self._machines.get(record.baseline, f"{self._run.labs[0]} (baseline {baseline})")


def _rows_by(said: Iterable[tuple[str, str]]) -> RowsBy:
    found: RowsBy = {}
    for words, row in said:
        found.setdefault(words, []).append(row)
    return found


def _measured_name(record: RowRecord) -> str | None:
    system = (record.environment or {}).get("os")
    return str(system.get("caption") or "") if isinstance(system, dict) else None
