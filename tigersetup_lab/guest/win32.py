"""The Win32 libraries, and two helpers that make calling them short."""

import ctypes
from ctypes import wintypes
from functools import cache
from typing import Any

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
ntdll = ctypes.WinDLL("ntdll")

# ctypes would cut a returned handle down to a C int.
for _name in ("CreateJobObjectW", "OpenProcess", "CreateFileW", "GetCurrentProcess"):
    getattr(kernel32, _name).restype = wintypes.HANDLE


@cache
def library(name: str) -> ctypes.WinDLL:
    """Load a DLL on first use: ``shell32`` alone costs more than the agent's whole start."""
    return ctypes.WinDLL(name, use_last_error=True)


def checked(result: Any) -> Any:
    """Pass a call's result on, or raise the error that Windows recorded."""
    if not result or result == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
