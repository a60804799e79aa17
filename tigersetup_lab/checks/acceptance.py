"""Findings that a product's ``lab-matrix.json`` accepts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ..installers.matrix import Acceptance
from .core import Check

_PIECE = 4


class Acceptances:
    """The entries, indexed so that a finding is compared only with those that may cover it.

    An exact subject is filed under itself, and a pattern under its rarest few characters.
    """

    def __init__(self, entries: Sequence[Acceptance]) -> None:
        self.entries = entries
        self._by_subject: dict[str, list[int]] = {}
        self._by_piece: dict[str, list[int]] = {}
        patterns: dict[int, set[str]] = {}
        for number, entry in enumerate(entries):
            for subject in entry.subjects or ():
                self._by_subject.setdefault(subject.lower(), []).append(number)
            if entry.subjects is None:
                literals = re.split(r"[*?]", entry.subject.lower())
                patterns[number] = {piece for text in literals for piece in _pieces(text)}
        uses = Counter(piece for pieces in patterns.values() for piece in pieces)
        for number, pieces in patterns.items():
            rarest = min(pieces, key=uses.__getitem__, default="")
            self._by_piece.setdefault(rarest, []).append(number)

    def covering(self, check: Check, row: str) -> Iterator[int]:
        """Yield the positions of the entries that name this finding of this row."""
        subject = (check.subject or "").lower()
        candidates = {*self._by_subject.get(subject, ())}
        for piece in self._by_piece.keys() & {"", *_pieces(subject)}:
            candidates.update(self._by_piece[piece])
        for number in sorted(candidates):
            entry = self.entries[number]
            if (
                (entry.rows is None or row in entry.rows)
                and (entry.subjects is not None or _at_or_below(subject, entry.subject.lower()))
                and names_code(entry, check.code, check.rule)
            ):
                yield number

    def reason(self, check: Check, row: str) -> str | None:
        """Return why a finding is accepted. What the lab failed to see or simulated never is."""
        if check.status == "PASS" or check.about == "lab":
            return None
        entries = (self.entries[number] for number in self.covering(check, row))
        return next((entry.reason for entry in entries if entry.has_reason), None)


def names_code(entry: Acceptance, code: str, rule: str) -> bool:
    """The entry's code may leave out the step's prefix."""
    pattern = entry.code.lower()
    if entry.subjects is None:
        return _matches(code.lower(), pattern) or _matches(code.lower(), f"*.{pattern}")
    return _matches(code.lower(), pattern) or _matches(rule.lower(), pattern)


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1))


def _at_or_below(subject: str, pattern: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return f"{subject}\\".startswith(f"{pattern}\\")
    return _matches(subject, pattern) or _matches(subject, f"{pattern}\\*")


def _matches(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern.replace("[", "[[]"))
