"""What the report says of the run as a whole."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from .. import accepting, text
from ..record import RowRecord
from . import findings

_PAGE = re.compile(r"([^/]*)-page-(\d{1,3})\.png$", re.IGNORECASE)
_WORDS = {
    "FAIL": "failed",
    "ERROR": "broke",
    "UNFINISHED": "did not finish",
    "WARN": "left something unproved",
    "PASS": "passed",
    "SKIP": "skipped",
}


def state(record: RowRecord) -> str:
    """Return the row's status, telling one that was cut short from one that broke."""
    return record.status if record.finished else "UNFINISHED"


def _catalogue_number(record: RowRecord) -> int:
    """Puts M2 before M10. Rows with names keep the order in which they ran."""
    numbered = re.fullmatch(r"[A-Z](\d{1,3})[a-z]?", record.row)
    return int(numbered[1]) if numbered else 0


@dataclass(frozen=True)
class Strip:
    """One walk through a wizard: a line of the contact sheet."""

    record: RowRecord
    label: str
    pages: dict[int, str]


class Overview:
    def __init__(self, records: Sequence[RowRecord]) -> None:
        self._records = records
        counts = Counter(map(state, records))
        self.tally = [(key, counts[key], word) for key, word in _WORDS.items() if counts[key]]
        self.baselines = list(dict.fromkeys(record.baseline for record in records))
        starts = [record.started_at.astimezone(UTC) for record in records if record.started_at]
        self.started = min(starts, default=None)
        self.seconds = sum(record.seconds for record in records)
        self.findings = findings.of_run(records)
        accounts = accepting.coverage(records)
        self.accepted = [account for account in accounts if account.findings]
        self.unused_entries = accepting.complaints(accounts, records)

    @property
    def grid(self) -> dict[str, dict[str, list[RowRecord]]]:
        """By family, then by baseline."""
        grid: dict[str, dict[str, list[RowRecord]]] = {}
        for record in self._records:
            cells = grid.setdefault(record.family, {name: [] for name in self.baselines})
            insort(cells[record.baseline], record, key=_catalogue_number)
        return grid

    @property
    def notes(self) -> dict[str, dict[str, list[str]]]:
        """By heading, then by text, the rows that it is said of."""
        simulated: dict[str, list[str]] = {}
        for record in self._records:
            for capability in record.simulated:
                simulated.setdefault(capability, []).append(record.row)
        said = text.notes(self._records)
        notes = {
            "Errors": said["ERROR"],
            "Simulated": simulated,
            "Skipped": said["SKIP"],
            "Untested": said["Untested in"],
        }
        return {heading: texts for heading, texts in notes.items() if texts}

    @property
    def contact_sheet(self) -> list[Strip]:
        strips = []
        for record in (record for record in self._records if record.family == "ui"):
            walks: dict[tuple[str, str], dict[int, str]] = {}
            for step in record.steps:
                for artifact in step.artifacts:
                    if page := _PAGE.search(artifact.path):
                        walks.setdefault((step.name, page[1]), {})[int(page[2])] = artifact.path
            strips += [
                Strip(record, " ".join(dict.fromkeys(walk)) if len(walks) > 1 else "", pages)
                for walk, pages in walks.items()
            ]
        return strips
