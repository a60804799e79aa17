"""The machine's processes, which the agent can list from any session."""

import ctypes
from collections.abc import Callable
from ctypes import wintypes
from typing import NamedTuple

from ..process_tree import image_path
from ..win32 import checked, kernel32

_ALL_PROCESSES, _QUERY_LIMITED_INFORMATION = 0x2, 0x1000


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


def started_at(process_id: int) -> int:
    """Return when a process was created, or 0 if it is gone or protected."""
    process = wintypes.HANDLE(kernel32.OpenProcess(_QUERY_LIMITED_INFORMATION, False, process_id))
    times = [ctypes.c_uint64() for _ in range(4)]
    if process:
        kernel32.GetProcessTimes(process, *map(ctypes.byref, times))
        kernel32.CloseHandle(process)
    return times[0].value


class Descendants:
    """A `Program` that somebody else started, followed through its children's parent ids.

    Windows uses ids again, so a process is known by its id and the time at which it started.
    """

    def __init__(self, process_id: int, stop: Callable[[int], None]) -> None:
        self.process_id, self._stop = process_id, stop
        self._starts = {process_id: started_at(process_id)}
        self._images = {process_id: image_path(process_id)}

    def running(self) -> dict[int, str]:
        living = table()
        starts = {
            number: start
            for number, start in self._starts.items()
            if number not in living or started_at(number) in (start, 0)
        }
        while born := {
            number: start
            for number, process in living.items()
            if process.parent in starts
            and number not in starts
            and (start := started_at(number)) >= starts[process.parent]
        }:
            starts |= born
        # The dead are dropped once their children are known.
        self._starts = {number: start for number, start in starts.items() if number in living}
        self._images = {n: self._images.get(n) or image_path(n) for n in self._starts}
        return {n: image for n, image in self._images.items() if living[n].name != "conhost.exe"}

    def outcome(self) -> tuple[int | None, str]:
        return None, ""

    def kill(self) -> None:
        for process_id in self.running():
            self._stop(process_id)
