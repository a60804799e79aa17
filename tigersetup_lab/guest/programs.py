"""Installed programs: what kind a file is, and the processes that run from a path."""

import mmap
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from ctypes import wintypes
from pathlib import Path, PureWindowsPath
from typing import Any

from . import windows
from .context import Context
from .desktop import processes
from .dialogs import described, shown_by
from .process_tree import image_path
from .waiting import until
from .win32 import kernel32, library

_PROCESSORS = {0x14C: "x86", 0x8664: "x64", 0xAA64: "ARM64"}
_WINDOWED = 2
_TERMINATE, _STOP_SECONDS = 0x1, 30
_WM_NULL, _MESSAGE_ONLY = 0, wintypes.HWND(-3)


def read(context: Context, *, path: str) -> dict[str, Any]:
    file = context.path(path)
    record = {"path": str(file), "exists": file.is_file()}
    # An empty file cannot be mapped, and a short one has no header to unpack.
    with suppress(FileNotFoundError, ValueError, struct.error):
        return record | _header(file)
    return record


def _header(file: Path) -> dict[str, Any]:
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as image:
        mark, start = struct.unpack_from("<2s58xI", image)
        signature, machine, subsystem = struct.unpack_from("<4sH86xH", image, start)
        if (mark, signature) != (b"MZ", b"PE\0\0"):
            return {}
        return {
            "interface": "windows" if subsystem == _WINDOWED else "console",
            "processor": _PROCESSORS.get(machine, f"processor {machine:#x}"),
            "wants_administrator": any(
                image.find(b"level=%c%b" % (quote, level)) >= 0
                for quote in b"\"'"
                for level in (b"requireAdministrator", b"highestAvailable")
            ),
        }


def find(context: Context, *, path: str, title: str | None, timeout_seconds: float) -> Any:
    def wanted() -> list[windows.Window]:
        found = shown_by(_running_from(context, path))
        return [window for window in found if (title or "").lower() in window.text.lower()]

    shown = [] if title is None else until(wanted, timeout_seconds)
    running = _running_from(context, path)
    picture = f"{PureWindowsPath(path).stem}-window.png"
    return {
        "running": sorted(running.values()),
        "window": described(context, shown[0], picture) if shown else None,
        "responds": any(
            windows.send(handle, _WM_NULL) is not None
            for handle in _all_windows()
            if windows.read(handle).process_id in running
        ),
    }


def _all_windows() -> Iterator[int]:
    """Include the hidden ones, and those that only take messages."""
    for parent in (None, _MESSAGE_ONLY):
        handle = 0
        while handle := library("user32").FindWindowExW(parent, wintypes.HWND(handle), None, None):
            yield handle


def stop(context: Context, *, path: str) -> dict[str, Any]:
    def end_all() -> dict[int, str]:
        for process_id in (running := _running_from(context, path)):
            process = wintypes.HANDLE(kernel32.OpenProcess(_TERMINATE, False, process_id))
            kernel32.TerminateProcess(process, 1)
            kernel32.CloseHandle(process)
        return running

    ended = end_all()
    if left := until(end_all, _STOP_SECONDS, lambda running: not running):
        raise OSError(f"{', '.join(left.values())} could not be ended")
    return {"running": sorted(ended.values())}


def _running_from(context: Context, path: str) -> dict[int, str]:
    place = PureWindowsPath(context.expand(path))
    images = {number: image_path(number) for number in processes.table() if number != os.getpid()}
    return {n: image for n, image in images.items() if PureWindowsPath(image).is_relative_to(place)}
