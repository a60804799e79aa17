"""Rehearse a standard user on Wine, whose only account is an administrator."""

import ctypes
import winreg
from ctypes import wintypes
from functools import cache
from typing import Any

from ..context import Context
from ..win32 import checked, kernel32, library

_ADMINISTRATORS = "S-1-5-32-544"
_ONLY_ADMINISTRATORS_WRITE = "D:(A;;GA;;;BA)(A;;GA;;;SY)(A;;GR;;;WD)"
_TOKEN_ALL_ACCESS, _DACL = 0xF01FF, 0x4


class _Group(ctypes.Structure):
    _fields_ = (("sid", ctypes.c_void_p), ("attributes", wintypes.DWORD))


@cache
def restricted_token() -> wintypes.HANDLE:
    """Return the agent's token without the Administrators group, for programs that ask."""
    advapi32 = library("advapi32")
    own, restricted, sid = wintypes.HANDLE(), wintypes.HANDLE(), ctypes.c_void_p()
    this = wintypes.HANDLE(kernel32.GetCurrentProcess())
    checked(advapi32.OpenProcessToken(this, _TOKEN_ALL_ACCESS, ctypes.byref(own)))
    checked(advapi32.ConvertStringSidToSidW(_ADMINISTRATORS, ctypes.byref(sid)))
    without = ctypes.byref(_Group(sid, 0))
    checked(
        advapi32.CreateRestrictedToken(
            own, 0, 1, without, 0, None, 0, None, ctypes.byref(restricted)
        )
    )
    return restricted


def protect(context: Context, *, key: str) -> dict[str, Any]:
    """Wine enforces a key's own access list, but hands none down to a new key."""
    advapi32, descriptor = library("advapi32"), ctypes.c_void_p()
    checked(
        advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            _ONLY_ADMINISTRATORS_WRITE, 1, ctypes.byref(descriptor), None
        )
    )
    subkey = key.partition("\\")[2]
    with winreg.CreateKeyEx(winreg.HKEY_LOCAL_MACHINE, subkey, 0, winreg.KEY_ALL_ACCESS) as handle:
        if error := advapi32.RegSetKeySecurity(wintypes.HANDLE(int(handle)), _DACL, descriptor):
            raise ctypes.WinError(error)
    return {"path": key}
