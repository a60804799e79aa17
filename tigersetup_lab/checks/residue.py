"""After an uninstall: nothing is left, lost or changed."""

import ntpath
from collections.abc import Iterable, Iterator, Sequence

from ..evidence.folders import Folders
from ..evidence.installation import path_scope, queued_for_restart
from ..evidence.noise import significant, wildcards, without, without_empty
from ..evidence.registry import VARIABLES
from ..evidence.snapshot import Change, Snapshot
from .core import Check, Verdict, fault, judge_each, listed, shortened
from .path import nothing_added, path_changes, path_respected

# The first match names a leftover; the rest are plain files, folders, keys and values.
_KINDS = {
    "autostart": (
        r"HK*\CurrentVersion\Run\*",
        r"HK*\CurrentVersion\RunOnce\*",
        r"*\Programs\Startup\*",
        r"C:\windows\*Tasks\*",
    ),
    "shortcut": ("C:*.lnk", "C:*.url"),
    "service": (r"HKLM\System\CurrentControlSet\Services\*",),
    "registration": (r"HK*\Microsoft\Windows\CurrentVersion\Uninstall\*",),
    "association": (r"HK*\Classes*\.*", r"HK*\Classes\*\shell\*"),
    "variable": tuple(f"{key}\\*" for key in VARIABLES.values()),
}
_REMOVE = "Remove it in the uninstaller, or accept it if it is meant to stay."
SPARE = "Remove only what the installer created; RMDir /r and DeleteRegKey take everything."
_RESTORE = "Save what was there at install, and put it back at uninstall."


def left_as_found(
    before: Snapshot,
    after: Snapshot,
    folders: Folders,
    kept: Sequence[str] = (),
    *,
    by_msi: bool = False,
    rewritten: Sequence[str] = (),
) -> list[Check]:
    """Judge the machine after an uninstall.

    `kept` names files that are meant to stay, and `rewritten` those that may have changed.
    """
    # Nobody misses an empty key. And Wine's msiexec removes other empty folders than Windows'.
    changes = without_empty(
        significant(before, after), lambda c: by_msi or (c.what, c.how) == ("key", "removed")
    )
    doomed = {source for source, target in queued_for_restart(after).items() if not target}
    others = [c for c in changes if not path_scope(c) and c.path.lower() not in doomed]
    added = without(outermost(c for c in others if c.how == "added"), map(folders.expand, kept))
    changed = without((c for c in others if c.how == "changed"), map(folders.expand, rewritten))
    by_kind: dict[str, list[Change]] = {"file": [], "key": []}
    for change in added:
        by_kind.setdefault(_kind(change), []).append(change)
    return [
        *(
            c
            for kind, left in by_kind.items()
            for c in _left(f"leftover.{kind}", left, others, folders)
        ),
        *nothing_added("leftover.path", path_changes(changes), folders),
        *_lost("damage.lost", outermost(c for c in others if c.how == "removed"), folders),
        *_changed("damage.changed", changed, folders),
        *path_respected(changes, folders),
    ]


def outermost(changes: Iterable[Change]) -> list[Change]:
    """Say each thing once: a key stands for its values, a file for the folders above it."""
    changes = list(changes)
    whole_keys = {change.path for change in changes if change.what == "key"}
    filled = {change.path for change in changes if change.what == "value"}
    above = {ntpath.dirname(change.path).lower() for change in changes if change.what != "value"}
    return [
        change
        for change in changes
        if (
            change.path not in whole_keys
            if change.what == "value"
            else change.path in filled or change.path.lower() not in above
        )
    ]


def _kind(change: Change) -> str:
    matches = (
        kind for kind, patterns in _KINDS.items() if wildcards(*patterns).fullmatch(change.subject)
    )
    return next(matches, change.what)


def described(change: Change, state: object) -> str:
    """Put one side of a change into words."""
    if change.what == "value":
        return shortened(str(state), 200)
    return f"SHA-256 {str(state)[:12]}" if change.what == "file" else f"the {change.what}"


@judge_each("Nothing of this kind is left.")
def _left(left: list[Change], everything: list[Change], folders: Folders) -> Iterator[Verdict]:
    names: dict[str, list[str]] = {}
    for change in everything:
        if change.what == "value":
            names.setdefault(change.path, []).append(change.name or "(default)")
    for change in left:
        found = {
            "file": "the file still there",
            "folder": "an empty folder",
            "key": f"the key, with {listed(names[change.path])}"
            if change.path in names
            else "an empty key",
            "value": described(change, change.after),
        }[change.what]
        subject = folders.portable(change.subject)
        yield fault(f"no {change.subject} after uninstall", found, subject=subject, remedy=_REMOVE)


@judge_each("Nothing that was there before is gone.")
def _lost(lost: list[Change], folders: Folders) -> Iterator[Verdict]:
    for change in lost:
        yield fault(
            f"{change.subject}, which is not the product's, to survive",
            f"the {change.what} gone",
            subject=folders.portable(change.subject),
            remedy=SPARE,
        )


@judge_each("Nothing that was there before has changed.")
def _changed(changed: list[Change], folders: Folders) -> Iterator[Verdict]:
    for change in changed:
        yield fault(
            f"{change.subject} as it was, {described(change, change.before)}",
            described(change, change.after),
            subject=folders.portable(change.subject),
            remedy=_RESTORE,
        )
