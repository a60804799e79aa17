"""Records as terminal text. What the guest said is shown, never obeyed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..checks.core import Check, Status, worst
from .accepting import Met
from .record import RowRecord

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SHOWN_PER_ROW = 50

BLOCKED = "BLOCKED"


def plain(text: str) -> str:
    """Spell out control characters, so that the text stays on its line and moves no cursor."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def outcome(record: RowRecord) -> str:
    """Return the row's status, or `BLOCKED` if it only took over another row's failure."""
    return BLOCKED if record.blocked_by and record.status == "FAIL" else record.status


def _at_fault(record: RowRecord) -> list[Check]:
    status = worst(record.checks)
    return [check for check in record.checks if check.status == status != "PASS"]


def codes(record: RowRecord) -> list[str]:
    """Return the codes that fail in a row, or else those that warn."""
    return list(dict.fromkeys(check.code for check in _at_fault(record)))


def failure(record: RowRecord) -> str:
    """Return a failed row's account of itself. JUnit keeps its start, so the codes come first."""
    checks = _at_fault(record)
    lines = [record.error.message] if record.error else []
    if len(checks) > 1:
        lines.append(", ".join(codes(record)))
    lines += [f"{check.code}: {check.message}" for check in checks[:_SHOWN_PER_ROW]]
    if rest := checks[_SHOWN_PER_ROW:]:
        lines.append(f"... and {len(rest)} more, in {record.row}.json")
    return "\n".join(map(plain, lines))


@dataclass
class Cause:
    """One finding, however many rows and steps met it."""

    checks: dict[str, Check] = field(default_factory=dict)
    """By rule: a stale file is both a difference from a fresh install and a leftover."""
    rows: dict[str, None] = field(default_factory=dict)
    """Without those that it blocked, which never met it themselves."""
    met: list[Met] = field(default_factory=list)

    @property
    def first(self) -> Check:
        return next(iter(self.checks.values()))


def causes(records: Iterable[RowRecord], status: Status) -> list[Cause]:
    found: dict[tuple[str, str], Cause] = {}
    for record in records:
        for check in record.checks:
            if check.status == status:
                subject = (check.subject or "").lower()
                # A PATH entry is another thing than the folder that it names.
                kind = "PATH" if "path" in check.rule.split(".") else ""
                named = "\\" in subject or (kind and subject.startswith("%"))
                identity = (kind if named else check.rule, subject or check.message)
                cause = found.setdefault(identity, Cause())
                cause.checks.setdefault(check.rule, check)
                cause.met.append((record.row, check))
                if status != "FAIL" or not record.blocked_by:
                    cause.rows[record.row] = None
    for cause in found.values():
        cause.rows = cause.rows or {row: None for row, _ in cause.met}
    return list(found.values())


def notes(records: Sequence[RowRecord]) -> dict[str, dict[str, list[str]]]:
    """Group what else there is to say: by label, then by text, the rows that it is said of."""
    found: dict[str, dict[str, list[str]]] = {
        "ERROR": {},
        "SKIP": {},
        "Untested in": {},
    }
    for record in records:
        said = {
            "ERROR": [" ".join(filter(None, (record.error.message, record.error.at)))]
            if record.error
            else [],
            "SKIP": [record.skip.reason] if record.skip else [],
            "Untested in": record.untested,
        }
        for label, texts in said.items():
            for note in dict.fromkeys(texts):
                found[label].setdefault(note, []).append(record.row)
    return found
