"""A machine's changes as a diff that stays readable, whether there are 20 or 20,000."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..footprint import Item
from ..record import ChangeRecord

T = TypeVar("T")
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
        ordered = sorted(changes, key=lambda change: (change.before is None, change.subject))
        self.groups: list[Group] = []
        for kinds in (("file", "folder"), ("key", "value")):
            placed = [(_split(c.subject)[0], c) for c in ordered if c.what in kinds]
            self.groups += _groups(placed, _line, most // 2 + 1)
        self.hidden = _hidden(len(changes), self.groups)


class Listing:
    """One heading of a footprint, in the same shape."""

    def __init__(self, items: Sequence[Item], most: int, *, by_place: bool) -> None:
        def line(item: Item) -> Line:
            return Line(item.sign, item.name[len(place(item)) :].removeprefix("\\"), item.detail)

        def place(item: Item) -> str:
            return _split(item.name.removesuffix("\\"))[0] if by_place else ""

        self.groups = _groups([(place(item), item) for item in items], line, most)
        self.hidden = _hidden(len(items), self.groups)


def home(items: Sequence[Item]) -> str:
    """Return the folder or key that holds them all, if there is one."""
    first, last = (pick(item.name.split("\\")[:-1] for item in items) for pick in (min, max))
    return "\\".join(first[: _in_common(first, last)])


def _groups(placed: Sequence[tuple[str, T]], line: Callable[[T], Line], most: int) -> list[Group]:
    places: dict[str, list[T]] = {}
    for place, thing in placed:
        places.setdefault(place, []).append(thing)
    shown = list(places.items())[: most // 4 + 1]
    each = max(most // max(len(shown), 1), 3) if len(placed) > most else most
    return [
        Group(place, [*map(line, found[:each])], len(found[each:]))
        for place, found in sorted(shown, key=lambda item: item[0].lower())
    ]


def _hidden(count: int, groups: Sequence[Group]) -> int:
    return count - sum(len(group.lines) + group.hidden for group in groups)


def _split(subject: str) -> tuple[str, str]:
    """Not as a file's path: a slash is a letter in the registry, as in ``text/html``."""
    place, _, name = subject.rpartition("\\")
    return place, name


def _line(change: ChangeRecord) -> Line:
    sign, name = change.sign, _split(change.subject)[1]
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
