"""A machine's changes as a diff that stays readable, whether there are 20 or 20,000."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..record import ChangeRecord

_CONTEXT = 60
_TOKEN = re.compile(r'[^;"]+|.', re.DOTALL)


@dataclass(frozen=True, slots=True)
class Line:
    sign: str
    name: str
    head: str = ""
    old: str = ""
    new: str = ""
    tail: str = ""
    """A value's data is `head`, `old` or `new`, and `tail`."""


@dataclass(frozen=True, slots=True)
class Group:
    """The changes directly in one folder or key."""

    place: str
    lines: list[Line]
    hidden: int


class Diff:
    """Shows at most about `most` lines. What was damaged comes before what was only added."""

    def __init__(self, changes: Sequence[ChangeRecord], most: int) -> None:
        self.signs = Counter(change.sign for change in changes)
        files = [change for change in changes if change.what in ("file", "folder")]
        registry = [change for change in changes if change.what in ("key", "value")]
        self.groups = _groups(files, most // 2 + 1) + _groups(registry, most // 2 + 1)
        self.hidden = len(changes) - sum(len(group.lines) + group.hidden for group in self.groups)


def _groups(changes: Sequence[ChangeRecord], most: int) -> list[Group]:
    places: dict[str, list[ChangeRecord]] = {}
    for change in sorted(changes, key=lambda change: (change.before is None, change.subject)):
        places.setdefault(_split(change)[0], []).append(change)
    shown = list(places.items())[: most // 4 + 1]
    each = max(most // max(len(shown), 1), 3) if len(changes) > most else most
    return [
        Group(place, [*map(_line, found[:each])], len(found[each:]))
        for place, found in sorted(shown, key=lambda item: item[0].lower())
    ]


def _split(change: ChangeRecord) -> tuple[str, str, str]:
    """Not as a file's path: a slash is a letter in the registry, as in ``text/html``."""
    return change.subject.rpartition("\\")


def _line(change: ChangeRecord) -> Line:
    sign, name = change.sign, _split(change)[2]
    if change.what != "value":
        return Line(sign, name if change.what == "file" else f"{name}\\")
    if change.before is None or change.after is None:
        return Line(sign, name, head=change.before or change.after or "")
    return Line(sign, name, *difference(change.before, change.after))


def _in_common(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def difference(before: str, after: str) -> tuple[str, str, str, str]:
    """Return the common start, the two middles and the common end, split at a list's entries.

    ``difference("a;b;c", "a;x;c")`` gives ``("a;", "b", "x", ";c")``.
    """
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    start = _in_common(old, new)
    end = _in_common(old[start:][::-1], new[start:][::-1])
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    return (
        head if len(head) <= _CONTEXT else f"…{head[-_CONTEXT:]}",
        "".join(old[start : len(old) - end]),
        "".join(new[start : len(new) - end]),
        tail if len(tail) <= _CONTEXT else f"{tail[:_CONTEXT]}…",
    )
