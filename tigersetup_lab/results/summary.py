"""What is said at the end of a run, as lines of plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from ..checks.core import listed, shortened
from . import accepting, text
from .record import RowRecord, RowStatus

_SHOWN_ENTRIES = 40
_LABELS = {"ERROR": "The row itself broke in", "SKIP": "Skipped"}


def product(records: Sequence[RowRecord]) -> Iterator[str]:
    """Name the package, its configuration and the lab."""
    for package in {str(r.package): r.package for r in records if r.package}.values():
        yield text.plain(f"package: {package}")
        yield text.plain(f"configuration: {package.configured_by}")
    yield text.plain(f"lab: {records[0].lab.description}")


def notes(records: Sequence[RowRecord]) -> Iterator[str]:
    """Say what did not run, and what was left untested."""
    blocked: dict[str | None, list[str]] = {}
    for record in records:
        if text.outcome(record) == text.BLOCKED:
            blocked.setdefault(record.blocked_by, []).append(record.row)
    for blocker, rows in blocked.items():
        yield text.plain(f"Blocked by {blocker}, until its error is fixed: {listed(rows, 30)}")
    for label, said in text.notes(records).items():
        for note, rows in said.items():
            yield text.plain(f"{_LABELS.get(label, label)} {listed(rows, 12)}: {note}")


def accepted(records: Sequence[RowRecord]) -> Iterator[str]:
    """Say what each entry of ``accept`` covered."""
    used = [account for account in accepting.coverage(records) if account.findings]
    for account in used[:_SHOWN_ENTRIES]:
        yield text.plain(f"Accepted in {listed(account.rows, 12)}: {account.heading}")
        yield text.plain(f"    {listed(account.findings, 8)}")
    if rest := used[_SHOWN_ENTRIES:]:
        yield f"{len(rest)} more entries accepted findings; the rows' records have each."


def idle_entries(records: Sequence[RowRecord]) -> Iterator[str]:
    complaints = accepting.complaints(accepting.coverage(records), records)
    for complaint in complaints[:_SHOWN_ENTRIES]:
        yield text.plain(shortened(complaint, 1000))
    if more := complaints[_SHOWN_ENTRIES:]:
        yield f"Likewise {len(more)} more entries."


def tally(records: Sequence[RowRecord]) -> str:
    """``8 PASS, 1 FAIL on Wine 8.0, not Windows``"""
    counts = Counter(map(text.outcome, records))
    order = (*get_args(RowStatus), text.BLOCKED)
    rows = ", ".join(f"{counts[status]} {status}" for status in order if counts[status])
    return text.plain(f"{rows} on {records[0].lab.description}")
