"""Who the agent is running as."""

import ctypes
import os
from ctypes import wintypes
from typing import Any

from ..context import Context
from ..sessions import in_requested_session
from ..win32 import checked, kernel32, library
from .desktop_session import PROFILE

_TOKEN_QUERY = 0x8
_TOKEN_USER = 1
_TOKEN_ELEVATION = 20


@in_requested_session
def of_session(context: Context, *, run_as: str) -> dict[str, Any]:
    return describe(context)


def describe(context: Context) -> dict[str, Any]:
    advapi32, token = library("advapi32"), wintypes.HANDLE()
    this = wintypes.HANDLE(kernel32.GetCurrentProcess())
    checked(advapi32.OpenProcessToken(this, _TOKEN_QUERY, ctypes.byref(token)))
    # TOKEN_USER begins with a pointer to the SID, which follows it in the buffer.
    user, elevated, size = (ctypes.c_void_p * 32)(), wintypes.DWORD(), wintypes.DWORD()
    for kind, buffer in ((_TOKEN_USER, user), (_TOKEN_ELEVATION, elevated)):
        checked(
            advapi32.GetTokenInformation(
                token, kind, ctypes.byref(buffer), ctypes.sizeof(buffer), ctypes.byref(size)
            )
        )
    kernel32.CloseHandle(token)
    return {
        "sid": sid_text(ctypes.c_void_p(user[0])),
        "elevated": bool(elevated.value),
        "variables": {name: os.environ[name] for name in PROFILE},
    }


def sid_text(sid: ctypes.c_void_p) -> str:
    text = wintypes.LPWSTR()
    checked(library("advapi32").ConvertSidToStringSidW(sid, ctypes.byref(text)))
    return text.value or ""
