"""After an uninstall: nothing is left, lost or changed."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..evidence import places
from ..evidence.folders import Folders
from ..evidence.installation import path_scope
from ..evidence.noise import outermost, significant, without, without_empty
from ..evidence.paths import wildcards
from ..evidence.restart import awaits_restart
from ..evidence.snapshot import Change, Snapshot
from ..evidence.system_items import without_items
from . import system_items
from .core import Check, Verdict, fault, judge_each, listed, shortened
from .path import nothing_added, path_changes, path_respected
from .personal import acts, is_personal
from .unexplained import all_explained

# The first match names a leftover; the rest are plain files, folders, keys and values.
_KINDS = {
    "autostart": places.AUTOSTART,
    "shortcut": places.SHORTCUTS,
    "service": places.SERVICES,
    "registration": places.REGISTRATIONS,
    "association": places.ASSOCIATIONS,
    "variable": places.ENVIRONMENT,
}


def left_as_found(
    before: Snapshot,
    after: Snapshot,
    folders: Folders,
    kept: Sequence[str] = (),
    *,
    by_msi: bool = False,
    rewritten: Sequence[str] = (),
) -> list[Check]:
    """Judge the machine after an uninstall, from snapshots that are `restarted`.

    `kept` names files that are meant to stay, and `rewritten` those that may have changed.
    """
    unjudged = by_msi and after.quirks.msi_leaves_empty_folders
    # Nobody misses an empty key.
    changes = without_empty(
        significant(before, after), lambda c: unjudged or (c.what, c.how) == ("key", "removed")
    )
    others = [change for change in changes if not path_scope(change)]
    added = without(outermost(c for c in others if c.how == "added"), map(folders.expand, kept))
    changed = without((c for c in others if c.how == "changed"), map(folders.expand, rewritten))
    by_kind: dict[str, list[Change]] = {"file": [], "key": []}
    for change in without_items(added):
        by_kind.setdefault(_kind(change), []).append(change)
    lost = outermost(c for c in others if c.how == "removed")
    value_names = _value_names(others)
    leftover = partial(_leftover, value_names)

    def harmless(change: Change) -> bool:
        return is_empty(change, value_names) or (is_personal(change, folders) and not acts(change))

    return [
        *(
            check
            for kind, left in by_kind.items()
            for check in _none_left(f"leftover.{kind}", left, folders, leftover, harmless)
        ),
        *system_items.none_left(others),
        *nothing_added("leftover.path", path_changes(changes), folders),
        *_none_lost("damage.lost", lost, folders, partial(_lost, after)),
        *_none_changed("damage.changed", changed, folders, partial(_changed, after)),
        *path_respected(changes, folders),
        *all_explained(before, after, folders, [*kept, *rewritten]),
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
    if change.what != "file":
        return f"the {change.what}"
    # Of a file that could not be hashed, a snapshot tells what else it knows.
    return str(state) if " " in str(state) else f"SHA-256 {str(state)[:12]}"


def when(snapshot: Snapshot, path: str) -> str:
    return " at the next restart" if awaits_restart(snapshot, path) else ""


def each_a_fault(
    changes: Iterable[Change],
    folders: Folders,
    words: Callable[[Change], tuple[str, str]],
    harmless: Callable[[Change], bool] = lambda change: False,
) -> Iterator[Verdict]:
    """`words` says what was expected in place of a change, and what was found."""
    for change in changes:
        verdict = fault(*words(change), subject=folders.portable(change.subject))
        yield replace(verdict, status="WARN") if harmless(change) else verdict


_none_left = judge_each("Nothing of this kind is left.")(each_a_fault)
_none_lost = judge_each("Nothing that was there before is gone.")(each_a_fault)
_none_changed = judge_each("Nothing that was there before has changed.")(each_a_fault)


def is_empty(outer: Change, filled_keys: Container[str]) -> bool:
    """Whether one of the `outermost` changes is a folder or key with nothing in it."""
    return outer.what == "folder" or (outer.what == "key" and outer.path not in filled_keys)


def _value_names(changes: Iterable[Change]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for change in changes:
        if change.what == "value":
            names.setdefault(change.path, []).append(change.name or "(default)")
    return names


def _leftover(value_names: dict[str, list[str]], change: Change) -> tuple[str, str]:
    names = value_names.get(change.path)
    found = {
        "file": "the file still there",
        "folder": "an empty folder",
        "key": f"the key, with {listed(names)}" if names else "an empty key",
        "value": described(change, change.after),
    }
    return f"no {change.subject} after uninstall", found[change.what]


def _lost(after: Snapshot, change: Change) -> tuple[str, str]:
    expected = f"{change.subject}, which is not the product's, to survive"
    return expected, f"the {change.what} gone{when(after, change.path)}"


def _changed(after: Snapshot, change: Change) -> tuple[str, str]:
    expected = f"{change.subject} as it was, {described(change, change.before)}"
    return expected, described(change, change.after) + when(after, change.path)
