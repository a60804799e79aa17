"""Whole-machine snapshots, and the changes between two of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from pydantic import Field, InstanceOf

from ..capabilities import Capability
from ..guest.snapshots.tree import FOLDER as FOLDER
from .base import Answers, Model, Probe
from .files import Shortcut
from .folders import Folders
from .quirks import NO_QUIRKS, Quirks
from .registry import Value

T = TypeVar("T")


class Contents(Model):
    files: dict[str, str] = {}
    """Each path's SHA-256, ``folder``, or what else is known; in the order of writing."""
    keys: dict[str, dict[str, Value]] = {}


class Snapshot(Model):
    """A machine, told as its difference from a reference that all its snapshots share.

    `was` has the reference's version of each file and key that differs, and `now` the present
    one. What is in `was` alone is gone; what is in `now` alone is new.
    """

    was: Contents = Contents()
    now: Contents = Contents()
    shortcuts: dict[str, Shortcut] = {}
    """The links among the files of `now`."""
    folders: Folders
    restless: list[str] = []
    """The files, keys and values that this machine was seen to change by itself."""
    products: list[str] = []
    """The names and folders of all that was seen installed on it since the reference."""
    quirks: InstanceOf[Quirks] = Field(NO_QUIRKS, exclude=True)
    """Those of the lab that took it."""


class TakeSnapshot(Probe, Answers[Snapshot]):
    """Record every file, and the registry."""

    kind = "lab.snapshot"
    timeout_seconds: float = 900

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.SNAPSHOT})


class Calibration(Model):
    restless: list[str]
    journal: bool
    """Whether the drive's change journal works, and spares snapshots most of their walk."""


class MakeReference(Probe, Answers[Calibration]):
    """Record the clean machine for the agent's snapshots, and learn what changes by itself.

    A lab asks for it once after each restore, when the seed is in place.
    """

    kind = "lab.reference"
    skipped: list[str] = []
    """Folders and drives that no snapshot looks into."""
    idle_seconds: float = 5
    timeout_seconds: float = 3600


@dataclass(frozen=True, slots=True)
class Change:
    what: Literal["file", "folder", "key", "value"]
    path: str
    """The file, the folder or the key."""
    before: str | Value | None
    after: str | Value | None
    name: str = ""
    """A value's name."""
    ignored: str = ""
    """Why it is no part of any verdict, if it is not."""

    @property
    def subject(self) -> str:
        return f"{self.path}\\{self.name or '(default)'}" if self.what == "value" else self.path

    @property
    def how(self) -> Literal["added", "removed", "changed"]:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def document(self) -> dict[str, str | None]:
        before, after = (None if side is None else str(side) for side in (self.before, self.after))
        told = {"what": self.what, "subject": self.subject, "before": before, "after": after}
        return told | {"ignored": self.ignored} if self.ignored else told


def changes(before: Snapshot, after: Snapshot) -> list[Change]:
    """List what differs. Names are compared as Windows does, without regard to case."""
    files = _states(before.was.files, before.now.files, after.was.files, after.now.files)
    keys = _states(before.was.keys, before.now.keys, after.was.keys, after.now.keys)
    found = []
    for path, old, new in _differing(*files):
        if old and new and FOLDER in (old, new):
            found += [_file_change(path, old, None), _file_change(path, None, new)]
        else:
            found.append(_file_change(path, old, new))
    for key, old_values, new_values in _differing(*keys):
        if old_values is None:
            found.append(Change("key", key, None, "key"))
        elif new_values is None:
            found.append(Change("key", key, "key", None))
        for name, was, now in _differing(_folded(old_values or {}), _folded(new_values or {})):
            found.append(Change("value", key, was, now, name))
    return found


def _file_change(path: str, old: str | None, new: str | None) -> Change:
    return Change("folder" if FOLDER in (old, new) else "file", path, old, new)


Named = dict[str, tuple[str, T]]


def _folded(items: Mapping[str, T]) -> Named[T]:
    return {name.lower(): (name, item) for name, item in items.items()}


def _states(*parts: Mapping[str, T]) -> tuple[Named[T], Named[T]]:
    """Complete each side with what only the other one had reason to mention."""
    first_was, first_now, second_was, second_now = map(_folded, parts)
    return (
        {name: item for name, item in second_was.items() if name not in first_was} | first_now,
        {name: item for name, item in first_was.items() if name not in second_was} | second_now,
    )


def _differing(old: Named[T], new: Named[T]) -> Iterator[tuple[str, T | None, T | None]]:
    for folded, (name, item) in new.items():
        previous = old[folded][1] if folded in old else None
        if previous != item:
            yield name, previous, item
    for folded, (name, item) in old.items():
        if folded not in new:
            yield name, item, None
