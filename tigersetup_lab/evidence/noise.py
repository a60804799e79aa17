"""What a machine changes by itself, and so says nothing about an installer.

These places are noise on any Windows. A lab's quirks add its own.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from ..guest.context import HOME
from .folders import Folders
from .paths import inside, parent, wildcards
from .registry import Value
from .snapshot import Change, Snapshot, changes
from .unexplained import split_off_unexplained

_WINDOWS = r"Software\*Microsoft\Windows\CurrentVersion"
_TEMPORARY = ("%TEMP%", r"%LOCALAPPDATA%\Temp", r"C:\windows\temp")
_RESTLESS = {
    "Work queued for the next restart is read separately": (
        r"HKLM\System\CurrentControlSet\Control\Session Manager\PendingFileRenameOperations*",
    ),
}
_SHARED = {
    "Temporary files are the system's to remove": _TEMPORARY,
    "Windows Installer's own records": (
        r"C:\windows\Installer",
        r"%APPDATA%\Microsoft\Installer",
        rf"HKLM\{_WINDOWS}\Installer",
        r"HKLM\Software\Classes\Installer",
        r"HKCU\Software\Microsoft\Installer",
    ),
    "The shell's caches, filled when a program first asks": (
        rf"HK*\{_WINDOWS}\Explorer\Shell Folders",
        r"%LOCALAPPDATA%\Microsoft\Windows\INetCache",
        r"%LOCALAPPDATA%\Microsoft\Windows\INetCookies",
        r"%LOCALAPPDATA%\Microsoft\Windows\History",
        r"%APPDATA%\Microsoft\Windows\Recent",
        rf"HKCU\{_WINDOWS}\Explorer\RecentDocs",
        rf"HKCU\{_WINDOWS}\Internet Settings\Connections",
    ),
}
_SEEN_IDLE = "It also changed while the machine was idle, or ran an empty command"
_UNEXPLAINED = "It names no product, and may be Windows' own doing"
_RESTATED = "Folders and keys around ignored changes, and values that were only restated"
# Of the type libraries that declare an interface, it names the last to be registered.
_INTERFACES_LIBRARY = r"HKLM\Software\Classes\*Interface\{*}\TypeLib"


def is_temporary(path: str, folders: Folders) -> bool:
    """The lab's own folder counts too: it stands for wherever the installer was downloaded to."""
    return any(inside(path, folders.expand(folder)) for folder in (*_TEMPORARY, str(HOME)))


def significant(before: Snapshot, after: Snapshot) -> list[Change]:
    """List what differs between two snapshots, without the noise and the `unexplained`."""
    return _sorted_out(changes(before, after), before, after)[0]


def unexplained(before: Snapshot, after: Snapshot) -> list[Change]:
    """List what is not known as noise, and may still be no installer's doing."""
    return _sorted_out(changes(before, after), before, after)[1]


def ignored(before: Snapshot, after: Snapshot) -> list[Change]:
    """List all that `significant` leaves out, each with the reason."""
    quirks, every = after.quirks, changes(before, after)
    counted, doubtful = (set(map(id, side)) for side in _sorted_out(every, before, after))
    tables = (_RESTLESS, quirks.restless, _SHARED, quirks.shared, quirks.filled_in)
    places = {
        reason: wildcards(*map(after.folders.expand, patterns), below=True).fullmatch
        for table in tables
        for reason, patterns in table.items()
    }
    seen_idle = _seen_idle(before, after)

    def why(change: Change) -> str:
        if id(change) in doubtful:
            return _UNEXPLAINED
        other = _SEEN_IDLE if change.subject.lower() in seen_idle else _RESTATED
        return next((reason for reason, has in places.items() if has(change.subject)), other)

    return [replace(change, ignored=why(change)) for change in every if id(change) not in counted]


def _seen_idle(before: Snapshot, after: Snapshot) -> set[str]:
    return {subject.lower() for subject in (*before.restless, *after.restless)}


def _sorted_out(
    every: Sequence[Change], before: Snapshot, after: Snapshot
) -> tuple[list[Change], list[Change]]:
    return split_off_unexplained(_without_noise(every, before, after), before, after)


def _without_noise(every: Sequence[Change], before: Snapshot, after: Snapshot) -> list[Change]:
    quirks = after.quirks
    moving = [*map(after.folders.expand, chain(*_RESTLESS.values(), *quirks.restless.values()))]
    shared = map(after.folders.expand, chain(*_SHARED.values(), *quirks.shared.values()))
    restless = wildcards(*moving, below=True).fullmatch
    watched = wildcards(*map(after.folders.expand, quirks.watched), below=True).fullmatch
    seen_idle = _seen_idle(before, after)
    outside = without(
        (c for c in every if c.subject.lower() not in seen_idle or watched(c.subject)),
        (*moving, *shared),
        but=lambda change: (
            bool(watched(change.subject))
            or (_loses_original(change, after) and not restless(change.subject))
        ),
    )
    found = [change for change in outside if change.what == "file" or not _rewritten(change, after)]
    windows_own, entry = wildcards(*quirks.sparse_keys, below=True), wildcards(r"*\Uninstall\*")
    return without_empty(
        found,
        lambda change: (
            change.what == "key"
            and change.how == "added"
            and windows_own.fullmatch(change.path)
            and not entry.fullmatch(change.path)
        ),
    )


def _loses_original(change: Change, after: Snapshot) -> bool:
    if change.how != "removed":
        return False
    if change.what == "value":
        return change.name in after.was.keys.get(change.path, {})
    return change.what == "file" and change.path in after.was.files


def _rewritten(change: Change, after: Snapshot) -> bool:
    """Whether a key or value only says anew what already held."""
    quirks = after.quirks
    if change.subject in quirks.harmless_values and isinstance(change.after, Value):
        return change.after.data == quirks.harmless_values[change.subject]
    if change.how == "added":
        return bool(
            wildcards(*chain(*quirks.filled_in.values()), below=True).fullmatch(change.path)
        )
    windows_own = inside(change.path, r"HKLM\Software") and change.path in after.was.keys
    if change.how == "removed" or not (windows_own and quirks.restates_libraries):
        return False
    # Registered again by a 32-bit program, a library of Windows' gives its folder's other name.
    old, new = (str(side).replace("syswow64", "system32") for side in (change.before, change.after))
    return old == new or bool(wildcards(_INTERFACES_LIBRARY).fullmatch(change.path))


def outermost(changes: Iterable[Change]) -> list[Change]:
    """Say each thing once: a key stands for its values, a file for the folders above it."""
    changes = list(changes)
    whole_keys = {change.path for change in changes if change.what == "key"}
    filled = {change.path for change in changes if change.what == "value"}
    above = {parent(c.path).lower() for c in changes if c.what != "value"}
    return [
        change
        for change in changes
        if (
            change.path not in whole_keys
            if change.what == "value"
            else change.path in filled or change.path.lower() not in above
        )
    ]


def without_empty(found: Sequence[Change], among: Callable[[Change], object]) -> list[Change]:
    """Leave out those of these folders and keys in and below which nothing else changed."""
    optional = [change.what in ("folder", "key") and among(change) for change in found]
    if not any(optional):
        return list(found)
    filled: set[str] = set()
    for change, may_go in zip(found, optional, strict=True):
        path = "" if may_go else change.path.lower()
        while path and path not in filled:
            filled.add(path)
            path = parent(path)
    pairs = zip(found, optional, strict=True)
    return [change for change, may_go in pairs if not may_go or change.path.lower() in filled]


def without(
    found: Iterable[Change], patterns: Iterable[str], but: Callable[[Change], bool] | None = None
) -> list[Change]:
    """Leave out what matches, and with it the folders that came or went around it."""
    ignored = wildcards(*patterns, below=True).fullmatch
    kept, around = [], set()
    for change in found:
        if not ignored(change.subject) or (but and but(change)):
            kept.append(change)
        elif change.what in ("file", "folder"):
            folder = change.path
            while (folder := parent(folder)) and (folder, change.how) not in around:
                around.add((folder, change.how))
    return [
        change
        for change in kept
        if change.what == "file" or (change.path, change.how) not in around
    ]
