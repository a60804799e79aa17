"""What Windows or Wine changes by itself, and so says nothing about an installer."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain

from ..guest.context import HOME
from .folders import Folders, inside
from .registry import Value
from .snapshot import Change, Snapshot, changes

_WINDOWS = r"Software\*Microsoft\Windows\CurrentVersion"
_TEMPORARY = ("%TEMP%", r"%LOCALAPPDATA%\Temp", r"C:\windows\temp")

_CONSOLE_DEFAULTS = (
    *("ColorTable??", "CursorSize", "CursorVisible", "EditionMode", "FaceName", "FontFamily"),
    *("FontPitchFamily", "FontSize", "FontWeight", "HistoryBufferSize", "HistoryNoDup"),
    *("InsertMode", "MenuMask", "PopupColors", "QuickEdit", "ScreenBufferSize", "ScreenColors"),
    "WindowSize",
)
_DEVICE_CLASSES = r"HKLM\System\CurrentControlSet\Control\Class"

# Each pattern also covers everything below it.
_RESTLESS = {
    "Work queued for the next restart is read separately": (
        r"HKLM\System\CurrentControlSet\Control\Session Manager\PendingFileRenameOperations",
    ),
    "Devices, which are found again at every start": (
        r"HKLM\Hardware",
        r"HKLM\System\CurrentControlSet\Enum",
        rf"{_DEVICE_CLASSES}\{{*}}\0???",
        r"HKLM\System\CurrentControlSet\Control\DeviceClasses",
        r"HKLM\System\CurrentControlSet\Control\Video",
        r"HKLM\System\MountedDevices",
    ),
    "Wine's settings": (r"HK??\Software\Wine", r"HKLM\Software\Wow6432Node\Wine"),
}
# Things come and go here too, but what the clean machine had there is somebody else's.
_SHARED = {
    "Temporary files are the system's to remove": _TEMPORARY,
    "Windows Installer's own records": (
        r"C:\windows\Installer",
        r"%APPDATA%\Microsoft\Installer",
        rf"HKLM\{_WINDOWS}\Installer",
        r"HKLM\Software\Classes\Installer",
        r"HKCU\Software\Microsoft\Installer",
    ),
    "Wine's msiexec creates this key when it looks for .NET": (
        r"HKLM\Software\*Microsoft\NET Framework Setup\NDP\v2.0.50727",
    ),
    "Wine's VBScript registers this type library anew for a regular expression": (
        r"HKLM\Software\Classes\Typelib\{3F4DACA7-160D-11D2-A8E9-00104B365C9F}",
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
    "Wine's first console window saves its defaults": tuple(
        rf"HKCU\Console\{name}" for name in _CONSOLE_DEFAULTS
    ),
}
# Wine adds a folder's default here when a program first asks. A changed one was redirected.
_KNOWN_FOLDERS = rf"HK*\{_WINDOWS}\Explorer\User Shell Folders"
# On Windows the task scheduler always starts automatically. Wine's does once it has a task.
_SCHEDULERS_START, _AUTOMATIC = r"HKLM\System\CurrentControlSet\Services\Schedule\Start", 2
# Of the type libraries that declare an interface, it names the last to be registered.
_INTERFACES_LIBRARY = r"HKLM\Software\Classes\*Interface\{*}\TypeLib"
# Windows has many more of these keys than Wine, so an empty one may well have been there.
_WINDOWS_OWN_KEYS = (
    r"HKCU\Console",
    _DEVICE_CLASSES,
    *(
        rf"HK??\{parent}\{key}"
        for parent in ("Software", r"Software\Wow6432Node")
        for key in ("Microsoft", "Classes", "Clients", "Policies", "RegisteredApplications")
    ),
)


@cache
def wildcards(*patterns: str, below: bool = False) -> re.Pattern[str]:
    """Compile patterns in which ``*`` is any text and ``?`` one character, ignoring case."""
    either = "|".join(
        re.sub(r"(\\\*)+", ".*", re.escape(pattern)).replace(r"\?", ".") for pattern in patterns
    )
    tail = r"(?:\\.*)?" if below else ""
    return re.compile(f"(?:{either or '(?!)'}){tail}", re.IGNORECASE | re.DOTALL)


def is_temporary(path: str, folders: Folders) -> bool:
    """The lab's own folder counts too: it stands for wherever the installer was downloaded to."""
    return any(inside(path, folders.expand(folder)) for folder in (*_TEMPORARY, str(HOME)))


def significant(before: Snapshot, after: Snapshot) -> list[Change]:
    """List what differs between two snapshots, without the noise."""
    restless = wildcards(*chain(*_RESTLESS.values()), below=True).fullmatch
    patterns = map(after.folders.expand, chain(*_RESTLESS.values(), *_SHARED.values()))
    outside = without(
        changes(before, after),
        patterns,
        but=lambda change: _loses_original(change, after) and not restless(change.subject),
    )
    found = [change for change in outside if change.what == "file" or not _rewritten(change, after)]
    windows_own, entry = wildcards(*_WINDOWS_OWN_KEYS, below=True), wildcards(r"*\Uninstall\*")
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
    if change.subject.lower() == _SCHEDULERS_START.lower():
        return isinstance(change.after, Value) and change.after.data == _AUTOMATIC
    if change.how == "added":
        return bool(wildcards(_KNOWN_FOLDERS, below=True).fullmatch(change.path))
    windows_own = inside(change.path, r"HKLM\Software") and change.path in after.was.keys
    if change.how == "removed" or not windows_own:
        return False
    # Registered again by a 32-bit program, a library of Windows' gives its folder's other name.
    old, new = (str(side).replace("syswow64", "system32") for side in (change.before, change.after))
    return old == new or bool(wildcards(_INTERFACES_LIBRARY).fullmatch(change.path))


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
            path = path.rpartition("\\")[0]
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
            while (folder := folder.rpartition("\\")[0]) and (folder, change.how) not in around:
                around.add((folder, change.how))
    return [
        change
        for change in kept
        if change.what == "file" or (change.path, change.how) not in around
    ]
