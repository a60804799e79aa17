"""Questions for the Windows shell, which answers each user differently."""

import ctypes
import os
from ctypes import wintypes
from typing import Any

from ..context import Context
from ..process_tree import image_path
from ..sessions import in_requested_session
from ..win32 import checked, kernel32, library

_KEEP_PROCESS_WAIT_AND_SHOW_NO_ERROR = 0x40 | 0x100 | 0x400
_SYSTEM_ICON_INDEX = 0x4000
_INVALID_HANDLE = 6


class _Execution(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("mask", wintypes.ULONG),
        ("owner", wintypes.HWND),
        ("verb", wintypes.LPCWSTR),
        ("file", wintypes.LPCWSTR),
        ("unused_before", ctypes.c_void_p * 3),
        ("result", ctypes.c_size_t),
        ("unused_after", ctypes.c_void_p * 5),
        ("process", wintypes.HANDLE),
    )


class _FileInfo(ctypes.Structure):
    _fields_ = (
        ("icon", wintypes.HICON),
        ("icon_index", ctypes.c_int),
        ("attributes", wintypes.DWORD),
        ("names", wintypes.WCHAR * 340),
    )


@in_requested_session
def resolve(context: Context, *, name: str, run_as: str) -> dict[str, Any]:
    """Open a bare name as the Run dialog does, and end whatever that starts."""
    library("ole32").CoInitialize(None)
    request = _Execution(ctypes.sizeof(_Execution), _KEEP_PROCESS_WAIT_AND_SHOW_NO_ERROR, file=name)
    # With the product's folder on PATH, the name would be found without its App Paths entry.
    path, os.environ["PATH"] = os.environ["PATH"], context.expand(r"%SystemRoot%\System32")
    try:
        if not library("shell32").ShellExecuteExW(ctypes.byref(request)):
            error = ctypes.get_last_error()
            # Some Wines overwrite the error by closing a handle that they never opened.
            error = request.result if error == _INVALID_HANDLE else error
            return {"name": name, "error": error, "started": None}
    finally:
        os.environ["PATH"] = path
    process = wintypes.HANDLE(request.process)
    started = image_path(kernel32.GetProcessId(process))
    kernel32.TerminateProcess(process, 0)
    kernel32.CloseHandle(process)
    return {"name": name, "error": 0, "started": started}


@in_requested_session
def icon(context: Context, *, path: str, beside: list[str], run_as: str) -> dict[str, Any]:
    """Give places in the system's image list, which can be compared only within one process."""
    library("ole32").CoInitialize(None)
    describe, info = library("shell32").SHGetFileInfoW, _FileInfo()
    describe.restype = ctypes.c_void_p

    def index(file: str) -> int:
        size = ctypes.sizeof(info)
        checked(describe(context.expand(file), 0, ctypes.byref(info), size, _SYSTEM_ICON_INDEX))
        return int(info.icon_index)

    return {"index": index(path), "others": {file: index(file) for file in beside}}
