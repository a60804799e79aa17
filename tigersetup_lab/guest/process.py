"""One process, started suspended. Unlike `subprocess`, this can give it another token."""

import ctypes
import msvcrt
import os
from collections.abc import Mapping, Sequence
from ctypes import wintypes
from typing import IO

from .context import long_path
from .win32 import checked, kernel32, library

_SUSPENDED, _UNICODE_ENVIRONMENT, _HAS_ATTRIBUTES, _NO_WINDOW = 0x4, 0x400, 0x80000, 0x8000000
_USE_STANDARD_HANDLES = 0x100
_INHERIT_ONLY_THESE = 0x20002
_NO_LOADER_OR_CRASH_DIALOG = 0x1 | 0x2

# Children inherit this. Windows would otherwise hold a program that lacks a library, or that has
# crashed, behind a message which belongs to none of the program's processes.
kernel32.SetErrorMode(_NO_LOADER_OR_CRASH_DIALOG)


class _Startup(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("names", wintypes.LPWSTR * 3),
        ("looks", wintypes.DWORD * 7),
        ("flags", wintypes.DWORD),
        ("reserved", ctypes.c_void_p * 2),
        ("streams", wintypes.HANDLE * 3),
        ("attributes", ctypes.c_void_p),
    )


class _Created(ctypes.Structure):
    _fields_ = (("handles", wintypes.HANDLE * 2), ("ids", wintypes.DWORD * 2))


def start_suspended(
    command_line: str,
    directory: str,
    environment: Mapping[str, str],
    streams: Sequence[IO[bytes]],
    token: wintypes.HANDLE | None,
) -> tuple[int, wintypes.HANDLE]:
    """Return its id and a handle. It inherits nothing but its input, output and error `streams`."""
    handles = [msvcrt.get_osfhandle(stream.fileno()) for stream in streams]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    inherited = (wintypes.HANDLE * len(set(handles)))(*set(handles))
    attributes = _attributes(inherited)
    startup = _Startup(
        size=ctypes.sizeof(_Startup),
        flags=_USE_STANDARD_HANDLES,
        streams=tuple(handles),
        attributes=ctypes.addressof(attributes),
    )
    variables = "".join(f"{name}={environment[name]}\0" for name in sorted(environment))
    flags = _SUSPENDED | _UNICODE_ENVIRONMENT | _HAS_ATTRIBUTES | _NO_WINDOW
    created, line = _Created(), ctypes.create_unicode_buffer(command_line)
    block = ctypes.create_unicode_buffer(variables)
    what = (None, line, None, None, True, flags, block, directory)
    arguments = (*what, ctypes.byref(startup), ctypes.byref(created))
    checked(
        library("advapi32").CreateProcessAsUserW(token, *arguments)
        if token
        else kernel32.CreateProcessW(*arguments)
    )
    kernel32.CloseHandle(wintypes.HANDLE(created.handles[1]))
    return created.ids[0], wintypes.HANDLE(created.handles[0])


def _attributes(inherited: ctypes.Array[wintypes.HANDLE]) -> ctypes.Array[ctypes.c_char]:
    size = ctypes.c_size_t()
    kernel32.InitializeProcThreadAttributeList(None, 1, 0, ctypes.byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    checked(kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, ctypes.byref(size)))
    kind, length = map(ctypes.c_size_t, (_INHERIT_ONLY_THESE, ctypes.sizeof(inherited)))
    checked(kernel32.UpdateProcThreadAttribute(attributes, 0, kind, inherited, length, None, None))
    return attributes


def exit_code(process: wintypes.HANDLE) -> int | None:
    """Return None while it lives."""
    if kernel32.WaitForSingleObject(process, 0):
        return None
    code = wintypes.DWORD()
    checked(kernel32.GetExitCodeProcess(process, ctypes.byref(code)))
    return code.value


def image_of(process: wintypes.HANDLE) -> str:
    """Return its executable, or nothing while it is starting."""
    path = ctypes.create_unicode_buffer(32768)
    kernel32.QueryFullProcessImageNameW(process, 0, path, ctypes.byref(wintypes.DWORD(len(path))))
    return long_path(path.value)
