"""The access lists that files would have on Windows. Wine keeps only a Unix mode.

The lab keeps each list that a tool, an MSI's table or a program sets, and hands entries down as
Windows does, starting from those of Windows' own folders. It enforces none of them.
"""

import ctypes
import json
import winreg
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .. import access
from ..access import EVERYONE, INHERIT_ONLY, INHERITED, ONE_LEVEL, TO_FILES, TO_FOLDERS, Entry
from ..context import HOME, Context
from ..win32 import checked, library

MODIFY = 0x1301BF
_USERS, _AUTHENTICATED, _INTERACTIVE = "S-1-5-32-545", "S-1-5-11", "S-1-5-4"
_ACCOUNTS = {
    "everyone": EVERYONE,
    "users": _USERS,
    "authenticated users": _AUTHENTICATED,
    "interactive": _INTERACTIVE,
    "administrators": "S-1-5-32-544",
    "system": "S-1-5-18",
}
_FILE = HOME / "access-lists.json"
# Where the machine's advapi32 notes each list that a program sets.
_CALLS = r"Software\Wine\AccessLists"
_PROTECTED, _WRITE_DATA = 0x80000000, 0x2
_WINES_USER = "S-1-5-21-0-0-0-1000"


class Own(NamedTuple):
    """What was set on one file or folder."""

    entries: tuple[Entry, ...] = ()
    inherits: bool = True


# Only what lets ordinary users write.
_OF_WINDOWS = {
    "c:\\": Own(
        (
            Entry(_AUTHENTICATED, MODIFY, TO_FILES | TO_FOLDERS | INHERIT_ONLY),
            Entry(_AUTHENTICATED, 0x4, 0),
        )
    ),
    r"c:\programdata": Own((Entry(_USERS, 0x116, TO_FOLDERS),), inherits=False),
    r"c:\users\public": Own((Entry(_INTERACTIVE, MODIFY),), inherits=False),
    r"c:\windows\temp": Own((Entry(_USERS, 0x100026, TO_FOLDERS),), inherits=False),
    **dict.fromkeys(
        (
            *(r"c:\program files", r"c:\program files (x86)", r"c:\users", r"c:\windows"),
            *(r"c:\programdata\microsoft", r"c:\programdata\package cache"),
        ),
        Own(inherits=False),
    ),
}


class Lists:
    def __init__(self, stored: dict[str, Own]) -> None:
        self.stored = stored

    def own(self, path: Path) -> Own:
        name = str(path).lower()
        return self.stored.get(name) or _OF_WINDOWS.get(name) or _from_mode(path)

    def set(self, path: Path, own: Own) -> None:
        self.stored[str(path).lower()] = own

    def whole(self, path: Path) -> list[Entry]:
        return [*self.own(path).entries, *self.inherited(path)]

    def inherited(self, path: Path) -> list[Entry]:
        if path == path.parent or not self.own(path).inherits:
            return []
        return [*_handed_down(self.whole(path.parent), to_folder=path.is_dir())]


def read(context: Context, *, paths: list[str]) -> dict[str, Any]:
    _from_mode.cache_clear()
    with editing() as lists:
        found = [path for path in paths if Path(path).exists()]
        return access.reported({path: lists.whole(Path(path).resolve()) for path in found})


@contextmanager
def editing() -> Iterator[Lists]:
    stored = json.loads(_FILE.read_bytes()) if _FILE.exists() else {}
    lists = Lists({p: Own(tuple(Entry(*e) for e in own[0]), own[1]) for p, own in stored.items()})
    for _, path, information, acl in sorted(_take_calls()):
        _apply_call(lists, Path(path).resolve(), information, acl)
    try:
        yield lists
    finally:
        _FILE.write_text(json.dumps(lists.stored))


def account(name: str) -> str:
    """Return the SID of a well-known group, or else the name."""
    name = name.strip('"').removeprefix("*")
    return _ACCOUNTS.get(name.rpartition("\\")[2].lower(), name.upper())


def from_sddl(text: str) -> Own:
    advapi32, descriptor, dacl = library("advapi32"), ctypes.c_void_p(), ctypes.c_void_p()
    checked(
        advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text, 1, ctypes.byref(descriptor), None
        )
    )
    present, unused = wintypes.BOOL(), wintypes.BOOL()
    advapi32.GetSecurityDescriptorDacl(descriptor, *map(ctypes.byref, (present, dacl, unused)))
    flags = text.partition("D:")[2].partition("(")[0]
    return Own(tuple(access.at_address(dacl.value)), "P" not in flags) if present else Own()


def _handed_down(entries: list[Entry], *, to_folder: bool) -> Iterator[Entry]:
    for entry in entries:
        applies = entry.flags & (TO_FOLDERS if to_folder else TO_FILES)
        onward = entry.flags & (TO_FILES | TO_FOLDERS)
        if not to_folder or entry.flags & ONE_LEVEL:
            onward = 0
        if applies or onward:
            yield entry._replace(flags=INHERITED | onward | (0 if applies else INHERIT_ONLY))


@cache
def _from_mode(path: Path) -> Own:
    """Of a list that was set in another way, as with a new folder, Everyone's rights remain."""
    entries = [entry for entry in access.access_list(str(path)) if entry.account == EVERYONE]
    writing = (Entry(EVERYONE, MODIFY) for e in entries if e.allows and e.mask & _WRITE_DATA)
    # Everyone may read whatever was made without a list.
    return Own(tuple(writing), inherits=bool(entries))


def _take_calls() -> Iterator[tuple[int, str, int, bytes]]:
    """Yield each call's time, file, ``SECURITY_INFORMATION`` and list."""
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _CALLS) as calls:
        for name in [winreg.EnumKey(calls, n) for n in range(winreg.QueryInfoKey(calls)[0])]:
            with winreg.OpenKey(calls, name) as call:
                _, count, time = winreg.QueryInfoKey(call)
                for path, acl, information in (winreg.EnumValue(call, n) for n in range(count)):
                    if Path(path).is_absolute() and Path(path).exists():
                        yield time, path, information, acl
            winreg.DeleteKey(calls, name)


def _apply_call(lists: Lists, path: Path, information: int, acl: bytes) -> None:
    entries = [entry for entry in access.unpacked(acl) if not entry.flags & INHERITED]
    earlier = lists.stored.get(str(path).lower(), Own())
    accounts = {entry.account for entry in entries}
    # Then the program has added to the list that Wine made up, which lacks the earlier entries.
    if _WINES_USER in accounts:
        entries += [entry for entry in earlier.entries if entry.account not in accounts]
    lists.set(path, Own(tuple(entries), earlier.inherits and not information & _PROTECTED))
