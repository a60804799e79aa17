"""What changed between two runs. Rows are matched by id, and checks by code and subject."""

from collections.abc import Iterator
from enum import Enum

from ..checks.core import Check, listed
from .record import ChangeRecord, RowRecord
from .saved import SavedRun
from .text import plain


class Kind(Enum):
    FAILS = "Newly fails"
    BROKEN = "No longer reaches a verdict"
    UNPROVED = "Newly unproved"
    PASSES = "Newly passes"
    ACCEPTED = "Newly accepted"
    UNCHECKED = "Failed before, and was not checked again"
    LEFT = "Newly left after uninstall"
    INSTALLED = "Newly installed or changed"
    UNMATCHED = "Not compared"


_REGRESSIONS = (Kind.FAILS, Kind.BROKEN)


class Comparison:
    """`differences` has, by kind and then by heading, a detail and the rows that show it."""

    def __init__(self, old: SavedRun, new: SavedRun) -> None:
        self._old, self._new = old, new
        self.differences: dict[Kind, dict[str, tuple[str, dict[str, None]]]] = {}
        self.compared = 0
        earlier = {record.row: record for record in old.records}
        for record in new.records:
            self._rows(earlier.pop(record.row, None), record)
        # A row that the user left out is no news; one that a whole run no longer has is.
        whole = all(record.whole_run for record in new.records)
        for row, record in earlier.items():
            if whole and _has_verdict(record):
                self._note(Kind.BROKEN, f"missing from {new.name}", "", row)
            else:
                self._note(Kind.UNMATCHED, f"not selected in {new.name}", "", row)

    @property
    def regressed(self) -> bool:
        return any(kind in self.differences for kind in _REGRESSIONS)

    def lines(self, most: int | None = None) -> Iterator[str]:
        for kind in Kind:
            if found := list(self.differences.get(kind, {}).items()):
                yield f"\n{kind.value}:"
            for heading, (detail, rows) in found[:most]:
                yield plain(f"  {heading}  [{listed(rows, 6)}]")
                if detail:
                    yield plain(f"      {detail}")
            if most and len(found) > most:
                yield f"  ... and {len(found) - most} more; --all lists them"

    def _note(self, kind: Kind, heading: str, detail: str, row: str) -> None:
        self.differences.setdefault(kind, {}).setdefault(heading, (detail, {}))[1][row] = None

    def _rows(self, old: RowRecord | None, new: RowRecord) -> None:
        if new.status == "ERROR" and not (old and old.status == "ERROR"):
            self._note(Kind.BROKEN, new.error.message if new.error else "ERROR", "", new.row)
        elif new.skip and not (old and old.skip):
            lost = Kind.BROKEN if _has_verdict(old) else Kind.UNMATCHED
            self._note(lost, f"skipped: {new.skip.reason}", "", new.row)
        elif old is None or (old.status in ("ERROR", "SKIP") and not new.skip):
            self._note(Kind.UNMATCHED, f"no verdict in {self._old.name}", "", new.row)
        for kind, check in _moved(old.checks if old else [], new.checks):
            heading = f"{check.rule}  {check.subject or ''}".rstrip()
            detail = check.message if kind in (Kind.FAILS, Kind.UNPROVED) else check.accepted
            self._note(kind, heading, detail or "", new.row)
        if old and not {old.status, new.status} & {"ERROR", "SKIP"}:
            self.compared += 1
            self._footprints(old, new)

    def _footprints(self, old: RowRecord, new: RowRecord) -> None:
        before, after = self._old.changes(old), self._new.changes(new)
        if before is None or after is None:
            self._note(Kind.UNMATCHED, "the machine's changes cannot be read", "", new.row)
            return
        # Which of a row's installs writes a file first can differ from run to run.
        known = {label: set(map(_identity, changes)) for label, changes in before.items()}
        ever = set().union(*known.values())
        for label in (label for label in after if label in before):
            kind, seen = (
                (Kind.LEFT, known[label]) if "uninstall" in label else (Kind.INSTALLED, ever)
            )
            for change in (change for change in after[label] if _identity(change) not in seen):
                self._note(kind, f"{change.sign} {change.what} {change.subject}", "", new.row)


def _has_verdict(record: RowRecord | None) -> bool:
    return record is not None and record.status not in ("ERROR", "SKIP")


def _identity(change: ChangeRecord) -> tuple[str, str, str]:
    return change.sign, change.what, change.subject.lower()


def _worst_by_identity(checks: list[Check]) -> dict[tuple[str, str], Check]:
    best_first = sorted(checks, key=lambda check: ("PASS", "WARN", "FAIL").index(check.status))
    return {(check.code, (check.subject or "").lower()): check for check in best_first}


def _moved(before: list[Check], after: list[Check]) -> Iterator[tuple[Kind, Check]]:
    old, new = _worst_by_identity(before), _worst_by_identity(after)
    for identity, check in new.items():
        was = old[identity].status if identity in old else "PASS"
        if check.status != was and check.status != "PASS":
            yield Kind.FAILS if check.status == "FAIL" else Kind.UNPROVED, check
        elif check.status != was:
            yield Kind.ACCEPTED if check.accepted else Kind.PASSES, check
    # A subject is named only while it is at fault, and so are some codes of a kind: it takes
    # `uninstall.leftover.key` to show that the row looked for `uninstall.leftover.autostart`.
    codes = {check.code for check in after if check.about == "installer"}
    kinds = {code.rpartition(".")[0] for code in codes}
    for identity, check in old.items():
        if identity not in new and check.status == "FAIL":
            looked = check.code in codes or (
                check.subject and "." in check.rule and check.code.rpartition(".")[0] in kinds
            )
            yield Kind.PASSES if looked else Kind.UNCHECKED, check
