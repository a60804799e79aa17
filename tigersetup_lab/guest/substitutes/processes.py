"""``tasklist`` and ``taskkill``, with the filters by which installers find their program."""

import ctypes
import os
import re
import sys
from ctypes import wintypes

from ..win32 import kernel32, library
from . import Unsupported, options, say

_TERMINATE, _QUERY_LIMITED_INFORMATION, _SNAPSHOT_OF_PROCESSES = 0x1, 0x1000, 0x2
_WM_CLOSE = 0x10
_NOT_FOUND = 128
_COLUMNS = ("Image Name", "PID", "Session Name", "Session#", "Mem Usage")


class _Process(ctypes.Structure):
    _fields_ = (
        *(("size", wintypes.DWORD), ("usage", wintypes.DWORD), ("id", wintypes.DWORD)),
        *(("heap", ctypes.c_size_t), ("module", wintypes.DWORD), ("threads", wintypes.DWORD)),
        *(("parent", wintypes.DWORD), ("priority", wintypes.LONG), ("flags", wintypes.DWORD)),
        ("name", wintypes.WCHAR * wintypes.MAX_PATH),
    )


def tasklist(arguments: list[str]) -> int:
    given = options(arguments, with_values=("fi", "fo"), alone=("nh",))
    style = (given["fo"] or ["table"])[-1].lower()
    found = [process for process in _processes() if _passes(process, given["fi"])]
    rows = [(process.name, str(process.id), "Console", "1", "0 K") for process in found]
    if not rows:
        say("INFO: No tasks are running which match the specified criteria.")
    elif style == "list":
        for row in rows:
            say("".join(f"\n{a + ':':<14}{b}" for a, b in zip(_COLUMNS, row, strict=True)))
    else:
        layout = (
            '"{}","{}","{}","{}","{}"' if style == "csv" else "{:25.25} {:>8} {:16} {:>11} {:>12}"
        )
        for row in rows if given["nh"] else [_COLUMNS, *rows]:
            say(layout.format(*row))
    return 0


def taskkill(arguments: list[str]) -> int:
    given = options(arguments, with_values=("fi", "im", "pid"), alone=("f", "t"))
    named = [f"imagename eq {name}" for name in given["im"]]
    named += [f"pid eq {number}" for number in given["pid"]]
    if not named and not given["fi"]:
        raise Unsupported
    running = _processes()
    chosen = [
        process.id
        for process in running
        if _passes(process, given["fi"])
        and (not named or any(_passes(process, [name]) for name in named))
    ]
    if not chosen:
        return 0 if given["fi"] else _NOT_FOUND
    for parent in chosen if given["t"] else ():
        chosen += [p.id for p in running if p.parent == parent and p.id not in chosen]
    ended = [_terminate(number) if given["f"] else _ask_to_close(number) for number in chosen]
    return 0 if all(ended) else 1


def _passes(process: _Process, filters: list[str]) -> bool:
    facts = {"imagename": process.name, "pid": str(process.id), "status": "running"}
    facts["username"] = os.environ.get("USERNAME", "")
    for condition in filters:
        parts = re.fullmatch(r"\s*(\w+)\s+(eq|ne)\s+(?:.*\\)?(.*?)\s*", condition.lower())
        if not parts or parts[1] not in facts:
            raise Unsupported
        fact, pattern = facts[parts[1]].lower(), re.escape(parts[3]).replace(r"\*", ".*")
        if bool(re.fullmatch(pattern, fact)) != (parts[2] == "eq"):
            return False
    return True


def _processes() -> list[_Process]:
    """Leave out the lab's own Python, which an installer's ``python.exe`` must not be taken for."""
    kernel32.CreateToolhelp32Snapshot.restype = wintypes.HANDLE
    snapshot = wintypes.HANDLE(kernel32.CreateToolhelp32Snapshot(_SNAPSHOT_OF_PROCESSES, 0))
    found, step = [], kernel32.Process32FirstW
    while step(snapshot, ctypes.byref(process := _Process(ctypes.sizeof(_Process)))):
        step = kernel32.Process32NextW
        if process.name != "python.exe" or _image(process.id).lower() != sys.executable.lower():
            found.append(process)
    return found


def _open(number: int, access: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(kernel32.OpenProcess(access, False, number))


def _image(number: int) -> str:
    path = ctypes.create_unicode_buffer(wintypes.MAX_PATH)
    size = ctypes.byref(wintypes.DWORD(len(path)))
    kernel32.QueryFullProcessImageNameW(_open(number, _QUERY_LIMITED_INFORMATION), 0, path, size)
    return path.value


def _terminate(number: int) -> bool:
    return bool(kernel32.TerminateProcess(_open(number, _TERMINATE), 1))


def _ask_to_close(number: int) -> bool:
    user32, asked = library("user32"), []

    def visit(window: int, _: int) -> bool:
        owner = wintypes.DWORD()
        user32.GetWindowThreadProcessId(wintypes.HWND(window), ctypes.byref(owner))
        if owner.value == number:
            asked.append(user32.PostMessageW(wintypes.HWND(window), _WM_CLOSE, 0, 0))
        return True

    user32.EnumWindows(ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)(visit), 0)
    return any(asked)
