"""Questions for the Windows shell, which answers each user differently."""

import ctypes
import os
from ctypes import wintypes
from typing import Any

from . import delegate
from .context import Context
from .process_tree import image_path
from .win32 import checked, kernel32, library

_KEEP_PROCESS_WAIT_AND_SHOW_NO_ERROR = 0x40 | 0x100 | 0x400
_SYSTEM_ICON_INDEX = 0x4000


class _Execution(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("mask", wintypes.ULONG),
        ("owner", wintypes.HWND),
        ("verb", wintypes.LPCWSTR),
        ("file", wintypes.LPCWSTR),
        ("unused", ctypes.c_void_p * 9),
        ("process", wintypes.HANDLE),
    )


class _FileInfo(ctypes.Structure):
    _fields_ = (
        ("icon", wintypes.HICON),
        ("icon_index", ctypes.c_int),
        ("attributes", wintypes.DWORD),
        ("names", wintypes.WCHAR * 340),
    )


def resolve(context: Context, *, name: str, run_as: str) -> Any:
    return delegate.ask(context, run_as, "shell.resolve_here", name=name)


def resolve_here(context: Context, *, name: str) -> dict[str, Any]:
    """Open a bare name as the Run dialog does, and end whatever that starts."""
    # With the product's folder on PATH, the name would be found without its App Paths entry.
    os.environ["PATH"] = context.expand(r"%SystemRoot%\System32")
    library("ole32").CoInitialize(None)
    request = _Execution(ctypes.sizeof(_Execution), _KEEP_PROCESS_WAIT_AND_SHOW_NO_ERROR, file=name)
    if not library("shell32").ShellExecuteExW(ctypes.byref(request)):
        return {"name": name, "error": ctypes.get_last_error(), "started": None}
    process = wintypes.HANDLE(request.process)
    started = image_path(kernel32.GetProcessId(process))
    kernel32.TerminateProcess(process, 0)
    return {"name": name, "error": 0, "started": started}


def icons(context: Context, *, paths: list[str]) -> Any:
    expanded = {path: context.expand(path) for path in paths}
    return delegate.ask(context, "interactiveUser", "shell.icons_here", paths=expanded)


def icons_here(context: Context, *, paths: dict[str, str]) -> dict[str, Any]:
    """Return each file's place in the system's image list: equal places show equal icons."""
    library("ole32").CoInitialize(None)
    describe, info = library("shell32").SHGetFileInfoW, _FileInfo()
    describe.restype = ctypes.c_void_p
    indexes = {}
    for asked, path in paths.items():
        checked(describe(path, 0, ctypes.byref(info), ctypes.sizeof(info), _SYSTEM_ICON_INDEX))
        indexes[asked] = info.icon_index
    return {"indexes": indexes}
