"""Records as terminal text. What the guest said is shown, never obeyed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..checks.core import Check, Status, listed, worst
from ..evidence.paths import common_parent
from .accepting import ENTRIES, Met, entries_for, written
from .record import RowRecord

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SHOWN_PER_RULE = 10
_SHOWN_PER_ROW = 50
_GATHERED_FROM = 3
_SUBJECTS_IN_A_LINE = 100
# The install root, or the first name below a known folder, a drive or a hive's own keys.
_PLACE = re.compile(
    r"%INSTALLROOT%|(?:%[^%]+%|[A-Z]:|HK..\\Software(?:\\Wow6432Node|\\Classes)*+"
    r"|HKLM\\System\\CurrentControlSet\\Services)\\(?!Microsoft\\)[^\\]+",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """Spell out control characters, so that the text stays on its line and moves no cursor."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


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
                cause.rows[record.row] = None
                cause.met.append((record.row, check))
    return list(found.values())


def findings(found: Sequence[Cause]) -> Iterator[tuple[str, list[str]]]:
    """Yield a heading and its lines for each cause, and count those past a rule's first few."""
    by_rule: dict[str, list[Cause]] = {}
    for cause in found:
        by_rule.setdefault(cause.first.rule, []).append(cause)
    for rule, of_rule in by_rule.items():
        groups = _by_place(of_rule)
        yield from map(_finding, groups[:_SHOWN_PER_RULE])
        if rest := [cause for group in groups[_SHOWN_PER_RULE:] for cause in group]:
            subjects = listed((cause.first.subject or "" for cause in rest), 3)
            yield plain(f"{rest[0].first.status} {rule}  and {len(rest)} more"), [plain(subjects)]


def _by_place(found: Sequence[Cause]) -> list[list[Cause]]:
    """Gather the causes that lie in one product's folder or key, if there are several."""
    places: dict[str, list[Cause]] = {}
    for number, cause in enumerate(found):
        place = _PLACE.match(cause.first.subject or "")
        places.setdefault(place[0].lower() if place else str(number), []).append(cause)
    return [
        group
        for together in places.values()
        for group in ([together] if len(together) >= _GATHERED_FROM else [[c] for c in together])
    ]


def _finding(group: Sequence[Cause]) -> tuple[str, list[str]]:
    check, subjects = group[0].first, [cause.first.subject or "" for cause in group]
    subject, count, lines = subjects[0], "", [check.message]
    if len(group) > 1:
        subject, count = common_parent(subjects), f"  ({len(group)} findings)"
        lines.append(
            f"Likewise: {listed((other[len(subject) + 1 :] for other in subjects[1:]), 8)}"
        )
    rules = {rule: each for cause in group for rule, each in cause.checks.items()}
    lines.append(f"Rows: {listed({row: None for cause in group for row in cause.rows}, 12)}")
    if check.remedy:
        lines.append(f"Remedy: {check.remedy}")
    lines += _to_accept(group)
    heading = f"{check.status} {', '.join(rules)}  {subject}{count}"
    return plain(heading.rstrip()), [plain(line) for line in lines]


def _to_accept(group: Sequence[Cause]) -> list[str]:
    entries = entries_for(met for cause in group for met in cause.met)
    if any(len(entry.subjects or ()) > _SUBJECTS_IN_A_LINE for entry in entries):
        return [f"The entries that accept these are in the results, in {ENTRIES}."]
    return [f"To accept: {written(entry)}" for entry in entries]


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
