"""Two ways to the same install, such as an upgrade and a fresh one, end in the same machine."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ..evidence.folders import Folders
from ..evidence.installation import Installation, path_scope
from ..evidence.noise import outermost, significant, without, without_empty
from ..evidence.paths import fold, leaf, wildcards
from ..evidence.snapshot import Change, Snapshot
from ..evidence.system_items import beyond_ids, without_items
from . import system_items
from .core import Check, Verdict, fault, judge_each
from .leftovers import described, each_a_fault, is_empty
from .path import path_changes

# These record when and how the product arrived, not what it is.
_HISTORY = (
    "*.log",
    r"*\Uninstall\*\InstallDate",
    r"*\Uninstall\*\InstallSource",
    r"*\Uninstall\*\EstimatedSize",
    r"*\Uninstall\*\Inno Setup: *",
    r"*\CurrentVersion\SharedDLLs\*",
)
_SETTINGS = (
    *("*.ini", "*.cfg", "*.conf", "*.toml", "*.yml", "*.yaml"),
    *(f"*{word}*.{kind}" for word in ("settings", "config", "pref") for kind in ("json", "xml")),
)


def differences(fresh: Snapshot, found: Snapshot, ignored: Sequence[str] = ()) -> list[Change]:
    """List what matters among the differences from a fresh install."""
    return [
        change
        for change in without(beyond_ids(significant(fresh, found)), (*_HISTORY, *ignored))
        if not _same_but_for_chance(change, fresh, found)
    ]


def _same_but_for_chance(change: Change, fresh: Snapshot, found: Snapshot) -> bool:
    """A link's bytes hold time stamps, and Inno Setup renumbers its uninstaller after a kill."""
    sides: tuple[object, object] = (change.before, change.after)
    if change.what != "value":
        sides = (fresh.shortcuts.get(change.path), found.shortcuts.get(change.path))
    one, other = (re.sub(r"unins\d{3}", "", str(side)) for side in sides)
    return None not in sides and one == other


def looks_like_settings(path: str) -> bool:
    return bool(wildcards(*_SETTINGS).fullmatch(leaf(path)))


def beyond_chance(changes: Sequence[Change], by_chance: Sequence[Change]) -> list[Change]:
    """Leave out what two plain installs differ in too: in content, or in a name's digits."""
    contents = {c.subject.lower() for c in by_chance if c.how == "changed"}
    names = {without_digits(c.subject) for c in by_chance if c.how != "changed"}
    return [
        c
        for c in changes
        if not (
            c.subject.lower() in contents
            if c.how == "changed"
            else without_digits(c.subject) in names
        )
    ]


def without_digits(name: str) -> str:
    """Return what a name has in common with one made at another time, or with another id."""
    return re.sub(r"[\da-f]{4,}|\d+", "0", name.lower())


def converged(changes: Sequence[Change], fresh: Installation) -> list[Check]:
    """Judge the list that `differences` gave."""
    folders = fresh.folders
    unjudged = fresh.by_windows_installer and fresh.quirks.msi_leaves_empty_folders
    found = without_empty(changes, lambda change: unjudged and change.how == "added")
    others = [change for change in without_items(found) if not path_scope(change)]
    extra, missing = (outermost(c for c in others if c.how == how) for how in ("added", "removed"))
    empty = partial(is_empty, filled_keys={c.path for c in others if c.what == "value"})
    return [
        *_none_extra("converge.extra", extra, folders, _extra, empty),
        *_none_missing("converge.missing", missing, folders, _missing, empty),
        *_different("converge.different", [c for c in others if c.how == "changed"], folders),
        *system_items.as_fresh(found, fresh),
        *_same_path("converge.path", changes, folders),
    ]


_none_extra = judge_each("There is nothing that a fresh install lacks.")(each_a_fault)
_none_missing = judge_each("Everything of a fresh install is there.")(each_a_fault)


def _extra(change: Change) -> tuple[str, str]:
    return f"no {change.subject}, as after a fresh install", f"the {change.what}"


def _missing(change: Change) -> tuple[str, str]:
    return f"{change.subject}, as after a fresh install", f"no such {change.what}"


@judge_each("Everything has the content that a fresh install gives it.")
def _different(different: list[Change], folders: Folders) -> Iterator[Verdict]:
    for change in different:
        if change.what == "file" and looks_like_settings(change.path):
            message = f"{change.path} differs from a fresh install's, and may be kept on purpose."
            remedy = "If it holds the user's settings, name it as settingsFile in lab-matrix.json."
            yield Verdict("WARN", message, folders.portable(change.path), remedy=remedy)
            continue
        yield fault(
            f"{change.subject} as after a fresh install, {described(change, change.before)}",
            described(change, change.after),
            subject=folders.portable(change.subject),
        )


@judge_each("PATH has the entries that a fresh install gives it.")
def _same_path(changes: Sequence[Change], folders: Folders) -> Iterator[Verdict]:
    for path in path_changes(changes):
        fresh, found = ({fold(e): e for e in entries} for entries in (path.earlier, path.later))
        for folded, entry in (fresh | found).items():
            if (folded in fresh) != (folded in found):
                yield fault(
                    f"the {path.subject} {'with' if folded in fresh else 'without'} {entry}, "
                    "as after a fresh install",
                    "it missing" if folded in fresh else "it there",
                    subject=folders.portable(entry),
                )
