"""A run's findings, gravest first, numbered as the terminal shows them and ``accept`` takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..checks.catalogue import catalogue
from ..checks.core import Check, Status, listed
from ..evidence.paths import common_parent
from .accepting import ENTRIES, Met, entries_for, written
from .record import RowRecord
from .text import Cause, causes, plain

SEVERITIES: dict[Status, str] = {"FAIL": "error", "WARN": "warning"}

_SHOWN_PER_RULE = 10
_GATHERED_FROM = 3
_SUBJECTS_IN_A_LINE = 100
# The install root, or the first name below a known folder, a drive or a hive's own keys.
_PLACE = re.compile(
    r"%INSTALLROOT%|(?:%[^%]+%|[A-Z]:|HK..\\Software(?:\\Wow6432Node|\\Classes)*+"
    r"|HKLM\\System\\CurrentControlSet\\Services)\\(?!Microsoft\\)[^\\]+",
    re.IGNORECASE,
)


def title(check: Check) -> str:
    """Say in a plain sentence what is wrong: ``The uninstaller leaves a shortcut``."""
    failed, rule = check.status == "FAIL", check.rule
    if rule not in catalogue():
        return f"The check {rule} {'does not hold' if failed else 'is not proved'}"
    # What the lab failed to see must not read as the installer's fault.
    if check.about == "lab" and not rule.startswith(("lab.", "row.")):
        rule = "lab.evidence" if failed else "lab.lacked"
    return catalogue()[rule].title


@dataclass(frozen=True)
class Finding:
    """One cause, or several of one rule that are told together."""

    number: int
    causes: Sequence[Cause]

    @property
    def first(self) -> Check:
        return self.causes[0].first

    @property
    def title(self) -> str:
        return plain(title(self.first))

    @property
    def heading(self) -> str:
        return f"{self.number}. {SEVERITIES[self.first.status].capitalize()}: {self.title}"

    @property
    def codes(self) -> list[str]:
        return list({rule: None for cause in self.causes for rule in cause.checks})

    @property
    def rows(self) -> list[str]:
        return list({row: None for cause in self.causes for row in cause.rows})

    @property
    def met(self) -> list[Met]:
        return [met for cause in self.causes for met in cause.met]

    @property
    def subject(self) -> str:
        subjects = [cause.first.subject or "" for cause in self.causes]
        if len(subjects) == 1:
            return subjects[0]
        return f"{common_parent(subjects) or 'Several places'}  ({len(subjects)} findings)"

    def lines(self) -> list[str]:
        """Return what follows the heading: where, what was seen, and what to change."""
        check = self.first
        others = [cause.first.subject or cause.first.message for cause in self.causes[1:]]
        further = {
            rule: f"{title(other)}. {other.remedy or ''}".strip()
            for cause in self.causes
            for rule, other in cause.checks.items()
            if rule != check.rule
        }
        told = [
            ("Subject", self.subject),
            ("Seen", check.message),
            ("Others", others and listed(others, 8)),
            ("Remedy", check.remedy),
            *(("Also", text) for text in further.values()),
            ("Rows", listed(self.rows, 12)),
            ("Code", ", ".join(self.codes)),
        ]
        return [plain(f"{label + ':':9}{text}") for label, text in told if text]

    def to_accept(self) -> list[str]:
        """Return the entries of ``accept`` that cover it, each on a line that can be copied."""
        entries = entries_for(self.met)
        if any(len(entry.subjects or ()) > _SUBJECTS_IN_A_LINE for entry in entries):
            return [f"The entries that accept these are in the results, in {ENTRIES}."]
        return [f"To accept: {written(entry)}" for entry in entries]


def numbered(records: Sequence[RowRecord]) -> list[Finding]:
    groups = [group for status in SEVERITIES for group in _groups(causes(records, status))]
    groups.sort(key=lambda group: _gravity(group[0].first))
    return [Finding(number, group) for number, group in enumerate(groups, start=1)]


def verdict(findings: Sequence[Finding], *, passed: bool) -> str:
    """``Not passed, with 2 errors and 1 warning``"""
    counts = {
        severity: sum(finding.first.status == status for finding in findings)
        for status, severity in SEVERITIES.items()
    }
    said = [f"{count} {name}{'s' * (count != 1)}" for name, count in counts.items() if count]
    return f"{'Passed' if passed else 'Not passed'}, with {' and '.join(said) or 'no findings'}"


def _gravity(check: Check) -> tuple[bool, bool, bool]:
    return check.status != "FAIL", check.about != "installer", not check.rule.startswith("damage.")


def _groups(found: Sequence[Cause]) -> Iterator[list[Cause]]:
    """Yield a rule's first few causes, and then all its others as one."""
    by_rule: dict[tuple[str, str], list[Cause]] = {}
    for cause in found:
        by_rule.setdefault((cause.first.rule, cause.first.about), []).append(cause)
    for of_rule in by_rule.values():
        groups = _by_place(of_rule)
        yield from groups[:_SHOWN_PER_RULE]
        if rest := [cause for group in groups[_SHOWN_PER_RULE:] for cause in group]:
            yield rest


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
