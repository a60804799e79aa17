"""Owners and access lists, and what the signed-in standard user can really do."""

import ctypes
from ctypes import wintypes
from pathlib import Path
from typing import Any

from ..context import Context
from ..sessions import in_requested_session
from ..tigerwinlab import account
from ..win32 import checked, kernel32, library

_FILE_OBJECT, _OWNER_AND_DACL = 1, 0x5
_ALLOWED, _DENIED, _INHERIT_ONLY = 0, 1, 0x8
_APPEND_DATA, _SHARE_ALL, _CREATE_NEW, _OPEN_EXISTING = 0x4, 0x7, 1, 3


class _Entry(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_ubyte),
        ("flags", ctypes.c_ubyte),
        ("size", wintypes.WORD),
        ("mask", wintypes.DWORD),
        ("sid", wintypes.DWORD),
    )


@in_requested_session
def squat(context: Context, *, path: str, run_as: str) -> dict[str, Any]:
    path = context.expand(path)
    folder = Path(path)
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    user = account.describe(context)
    return {
        "path": path,
        "existed": existed,
        "owner": _descriptor(path)["owner"],
        "user": user["sid"],
        "elevated": user["elevated"],
    }


@in_requested_session
def tamper(context: Context, *, path: str, file: str, run_as: str) -> dict[str, Any]:
    """Read the folder's access list, try to add a file to it, and try to lengthen `file`."""
    path, file = context.expand(path), context.expand(file)
    intruder = Path(path, "written-by-a-standard-user.txt")
    return {
        "path": path,
        "elevated": account.describe(context)["elevated"],
        **_descriptor(path),
        "create_error": _append(str(intruder), _CREATE_NEW),
        "write_error": _append(file, _OPEN_EXISTING),
    }


def _append(path: str, disposition: int) -> int:
    """Return the Win32 error, or 0 if a byte was written."""
    try:
        opened = kernel32.CreateFileW(path, _APPEND_DATA, _SHARE_ALL, None, disposition, 0, None)
        handle = wintypes.HANDLE(checked(opened))
    except OSError as error:
        return error.winerror
    kernel32.WriteFile(handle, b"!", 1, ctypes.byref(wintypes.DWORD()), None)
    kernel32.CloseHandle(handle)
    return 0


def _descriptor(path: str) -> dict[str, Any]:
    advapi32 = library("advapi32")
    owner, dacl, whole, entry = (ctypes.c_void_p() for _ in range(4))
    pointers = (ctypes.byref(owner), None, ctypes.byref(dacl), None, ctypes.byref(whole))
    if error := advapi32.GetNamedSecurityInfoW(path, _FILE_OBJECT, _OWNER_AND_DACL, *pointers):
        raise ctypes.WinError(error)
    entries: list[dict[str, Any]] = []
    index = 0
    while dacl and advapi32.GetAce(dacl, index, ctypes.byref(entry)):
        index, address = index + 1, entry.value or 0
        found, member = _Entry.from_address(address), wintypes.BOOL()
        if found.kind in (_ALLOWED, _DENIED) and not found.flags & _INHERIT_ONLY:
            sid = ctypes.c_void_p(address + _Entry.sid.offset)
            checked(advapi32.CheckTokenMembership(None, sid, ctypes.byref(member)))
            entries.append(
                {
                    "sid": account.sid_text(sid),
                    "allows": found.kind == _ALLOWED,
                    "mask": found.mask,
                    "applies": bool(member.value),
                }
            )
    return {"owner": account.sid_text(owner), "entries": entries if dacl else None}
