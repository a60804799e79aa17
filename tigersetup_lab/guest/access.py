"""Who may do what to a file or a folder."""

import ctypes
import struct
from pathlib import Path
from typing import Any, NamedTuple

from .context import Context
from .win32 import kernel32, library

EVERYONE, FULL_CONTROL = "S-1-1-0", 0x1F01FF
TO_FILES, TO_FOLDERS, ONE_LEVEL, INHERIT_ONLY, INHERITED = 0x1, 0x2, 0x4, 0x8, 0x10
_FILE_OBJECT, _DACL = 1, 0x4
_ALLOWED, _DENIED = 0, 1


class Entry(NamedTuple):
    account: str
    mask: int
    flags: int = TO_FILES | TO_FOLDERS
    allows: bool = True


def read(context: Context, *, paths: list[str]) -> dict[str, Any]:
    return reported({path: access_list(path) for path in paths if Path(path).exists()})


def reported(lists: dict[str, list[Entry]]) -> dict[str, Any]:
    return {"lists": {path: [e._asdict() for e in entries] for path, entries in lists.items()}}


def access_list(path: str) -> list[Entry]:
    dacl, whole = ctypes.c_void_p(), ctypes.c_void_p()
    pointers = (None, None, ctypes.byref(dacl), None, ctypes.byref(whole))
    if error := library("advapi32").GetNamedSecurityInfoW(path, _FILE_OBJECT, _DACL, *pointers):
        raise ctypes.WinError(error)
    entries = at_address(dacl.value)
    kernel32.LocalFree(whole)
    return entries


def at_address(address: int | None) -> list[Entry]:
    """To have no list at all is to let everyone do everything."""
    if not address:
        return [Entry(EVERYONE, FULL_CONTROL)]
    return unpacked(ctypes.string_at(address, ctypes.c_uint16.from_address(address + 2).value))


def unpacked(acl: bytes) -> list[Entry]:
    entries, start = [], 8
    for _ in range(struct.unpack_from("<H", acl, 4)[0]):
        kind, flags, size, mask = struct.unpack_from("<BBHI", acl, start)
        if kind in (_ALLOWED, _DENIED):
            sid = acl[start + 8 : start + size]
            numbers = (int.from_bytes(sid[2:8]), *struct.unpack_from(f"<{sid[1]}I", sid, 8))
            account = "S-1-" + "-".join(map(str, numbers))
            entries.append(Entry(account, mask, flags, kind == _ALLOWED))
        start += size
    return entries
