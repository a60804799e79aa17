"""The entries of ``accept`` that would cover a run's findings, and what the given ones covered."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..checks.acceptance import Acceptances, names_code
from ..checks.core import Check, listed
from ..installers.matrix import PLACEHOLDER_REASON, Acceptance
from .record import PLAIN_ROW, RowRecord

ENTRIES = "accept/entries.json"
"""In a run's folder: the entries for all its findings."""

Met = tuple[str, Check]
"""A row, and a check of it."""


def entries_for(met: Iterable[Met]) -> list[Acceptance]:
    """Return entries that cover these findings and nothing else: no other step, subject or row."""
    rows: dict[tuple[str, str], dict[str, None]] = {}
    for row, check in met:
        if check.status != "PASS" and check.about == "installer":
            rows.setdefault((check.code, check.subject or ""), {})[row] = None
    subjects: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (code, subject), names in rows.items():
        # What the plain row meets is the product's ordinary behaviour, and no news in any other.
        subjects.setdefault((code, () if PLAIN_ROW in names else (*names,)), []).append(subject)
    return [
        Acceptance(code=code, subjects=same, rows=[*names] or None, reason=PLACEHOLDER_REASON)
        for (code, names), same in subjects.items()
    ]


def written(entry: Acceptance) -> str:
    """Return the entry as one line of JSON, which can be pasted from a terminal or a page."""
    text = json.dumps(entry.model_dump(), ensure_ascii=False)
    return text if text.isprintable() else json.dumps(entry.model_dump())


@dataclass
class Coverage:
    """What one entry did in a run."""

    entry: Acceptance
    findings: dict[str, None] = field(default_factory=dict)
    rows: dict[str, None] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        count = len(self.findings)
        return (
            f"{self.entry.code} ({self.entry.reason}) covered {count} finding{'s' * (count != 1)}"
        )


def coverage(records: Sequence[RowRecord]) -> list[Coverage]:
    """Return an account of each entry, from the rows that read it."""
    found: dict[str, Coverage] = {}
    for record in records:
        entries = record.package.accept if record.package and record.checks else []
        accounts = [found.setdefault(e.model_dump_json(), Coverage(e)) for e in entries]
        index = Acceptances(entries)
        for check in (check for check in record.checks if check.accepted):
            for account in (accounts[number] for number in index.covering(check, record.row)):
                if account.entry.has_reason or account.entry.reason == check.accepted:
                    account.findings[f"{check.rule} {check.subject or ''}".rstrip()] = None
                    account.rows[record.row] = None
    return list(found.values())


def complaints(accounts: Iterable[Coverage], records: Sequence[RowRecord]) -> list[str]:
    """Say which entries were refused, and which are stale as far as this run can tell."""
    ran = {r.row for r in records if r.finished and r.status not in ("SKIP", "ERROR")}
    others = [record.row for record in records if record.row not in ran]
    whole = all(record.whole_run and record.finished for record in records)
    codes = {(check.code, check.rule) for record in records for check in record.checks}
    said = []
    for entry in (account.entry for account in accounts if not account.findings):
        shown, named = written(entry), set(entry.rows or ())
        had_its_chance = named.isdisjoint(others) if named else not others
        if not entry.has_reason:
            said.append(f"This entry accepts nothing until its reason is filled in: {shown}")
        elif had_its_chance and (whole or (named and named <= ran)):
            said.append(f"This entry of lab-matrix.json matched nothing in this run: {shown}")
        elif whole and not named and any(names_code(entry, *code) for code in codes):
            said.append(f"Only {listed(others)}, which did not run, can still need: {shown}")
    return said
