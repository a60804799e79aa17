"""The machine's processes, which the agent can list from any session."""

import ctypes
from collections.abc import Callable
from ctypes import wintypes
from typing import NamedTuple

from ..process_tree import image_path
from ..win32 import checked, kernel32

_ALL_PROCESSES = 0x2


class _Entry(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("usage", wintypes.DWORD),
        ("id", wintypes.DWORD),
        ("heap", ctypes.c_size_t),
        ("module_and_threads", wintypes.DWORD * 2),
        ("parent", wintypes.DWORD),
        ("priority_and_flags", wintypes.DWORD * 2),
        ("name", wintypes.WCHAR * 260),
    )


class Process(NamedTuple):
    parent: int
    name: str


def table() -> dict[int, Process]:
    kernel32.CreateToolhelp32Snapshot.restype = wintypes.HANDLE
    listing = wintypes.HANDLE(checked(kernel32.CreateToolhelp32Snapshot(_ALL_PROCESSES, 0)))
    entry, found = _Entry(ctypes.sizeof(_Entry)), {}
    more = kernel32.Process32FirstW(listing, ctypes.byref(entry))
    while more:
        found[entry.id] = Process(entry.parent, entry.name)
        more = kernel32.Process32NextW(listing, ctypes.byref(entry))
    kernel32.CloseHandle(listing)
    return found


def named(name: str) -> list[int]:
    return [number for number, process in table().items() if process.name.lower() == name.lower()]


class Descendants:
    """A `Program` that somebody else started, followed through its children's parent ids."""

    def __init__(self, process_id: int, stop: Callable[[int], None]) -> None:
        self.process_id, self._stop = process_id, stop
        self._images = {process_id: image_path(process_id)}

    def running(self) -> dict[int, str]:
        living = table()
        while born := [
            number
            for number, process in living.items()
            if process.parent in self._images and number not in self._images
        ]:
            self._images |= dict.fromkeys(born, "")
        # The dead are dropped once their children are known, since ids are used again.
        self._images = {
            number: image or image_path(number)
            for number, image in self._images.items()
            if number in living
        }
        return {n: image for n, image in self._images.items() if living[n].name != "conhost.exe"}

    def outcome(self) -> tuple[int | None, str]:
        return None, ""

    def kill(self) -> None:
        for process_id in self.running():
            self._stop(process_id)
