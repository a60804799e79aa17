"""What a terminal shows, read from its console's screen buffer.

Every terminal on Windows draws such a buffer, so it does not matter which one the user has.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes
from typing import Any

from ..context import Context
from ..desktop import processes
from ..process_tree import image_path
from ..sessions import in_requested_session
from ..waiting import until
from ..win32 import checked, kernel32

_READ_AND_WRITE, _SHARED, _OPEN_EXISTING = 0xC0000000, 3, 3
_FOREGROUND = 0xF


class _Buffer(ctypes.Structure):
    _fields_ = (
        ("size", wintypes._COORD),
        ("cursor", wintypes._COORD),
        ("attributes", wintypes.WORD),
        ("window", wintypes.SMALL_RECT),
        ("largest", wintypes._COORD),
    )


@in_requested_session
def read(
    context: Context, *, title: str, run_as: str, timeout_seconds: float
) -> dict[str, Any] | None:
    """Wait for a prompt in the console whose title starts so, and return what it shows then."""

    def look() -> dict[str, Any] | None:
        for process_id in processes.table():
            with _attached(process_id) as found:
                if found.startswith(title):
                    return {"lines": _lines(), "comspec": os.environ["COMSPEC"], **_programs()}
        return None

    return until(look, timeout_seconds, lambda seen: seen and seen["lines"][-1]["text"][-1:] == ">")


@contextmanager
def _attached(process_id: int) -> Iterator[str]:
    """Join a process's console and give its title; empty if it has none."""
    title = ctypes.create_unicode_buffer(1024)
    kernel32.FreeConsole()
    if kernel32.AttachConsole(process_id):
        kernel32.GetConsoleTitleW(title, len(title))
    try:
        yield title.value
    finally:
        kernel32.FreeConsole()


def _programs() -> dict[str, str]:
    """The shell is the console's process that has started none of the others."""
    ids = (wintypes.DWORD * 64)()
    count, table = kernel32.GetConsoleProcessList(ids, len(ids)), processes.table()
    parents = {n: table[n].parent for n in ids[:count] if n in table and n != os.getpid()}
    shell = next((n for n in parents if n not in parents.values()), 0)
    return {"shell": image_path(shell), "owner": image_path(parents.get(shell, 0))}


def _lines() -> list[dict[str, Any]]:
    """Return the lines up to the cursor's. A row that is full goes on in the next."""
    opened = kernel32.CreateFileW(
        "CONOUT$", _READ_AND_WRITE, _SHARED, None, _OPEN_EXISTING, 0, None
    )
    screen, buffer, count = wintypes.HANDLE(checked(opened)), _Buffer(), wintypes.DWORD()
    checked(kernel32.GetConsoleScreenBufferInfo(screen, ctypes.byref(buffer)))
    width, lines, full = buffer.size.X, list[dict[str, Any]](), False
    for row in range(buffer.cursor.Y + 1):
        text, cells = ctypes.create_unicode_buffer(width + 1), (wintypes.WORD * width)()
        start = wintypes._COORD(0, row)
        checked(
            kernel32.ReadConsoleOutputCharacterW(screen, text, width, start, ctypes.byref(count))
        )
        coloured = kernel32.ReadConsoleOutputAttribute(
            screen, cells, width, start, ctypes.byref(count)
        )
        if not full:
            lines.append({"text": "", "colours": [], "visible": True})
        line, shown = lines[-1], text.value.rstrip()
        inked = {cell & _FOREGROUND for cell, c in zip(cells, shown, strict=False) if c != " "}
        line["text"] += shown
        line["colours"] = sorted({*line["colours"], *inked}) if coloured else []
        line["visible"] &= buffer.window.Top <= row <= buffer.window.Bottom
        full = len(shown) == width
    kernel32.CloseHandle(screen)
    return lines
