"""A process and all its descendants, held in a job object.

Uninstallers of NSIS and Inno Setup hand over to a copy of themselves and exit at once, so only
the end of the whole tree means that the work is done.
"""

import ctypes
import math
import os
import re
import struct
import time
from ctypes import wintypes
from pathlib import Path, PureWindowsPath
from typing import IO

from .launches import Launches
from .process import exit_code, image_of, start_suspended
from .win32 import checked, kernel32, ntdll

_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
_SYNCHRONIZE = 0x100000
_JOB_PROCESS_ID_LIST, _JOB_EXTENDED_LIMITS = 3, 9
_ALLOW_BREAKAWAY = struct.pack("<16xI124x", 0x800)
_LISTED_AT_MOST = 4096
# Windows starts these on a program's behalf and decides when they end.
# Each counts as running for so many seconds: an Explorer may be about to start a program.
_SYSTEM_HELPERS = {"conhost.exe": 0, "explorer.exe": 3}


class _ProcessIds(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * _LISTED_AT_MOST),
    )


def image_path(process_id: int) -> str:
    """Return the process's executable, or nothing while it is starting or ending."""
    process = wintypes.HANDLE(
        kernel32.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, process_id)
    )
    if not process:
        return ""
    image = image_of(process)
    kernel32.CloseHandle(process)
    return image


def _new_job() -> wintypes.HANDLE:
    return wintypes.HANDLE(checked(kernel32.CreateJobObjectW(None, None)))


class ProcessTree:
    def __init__(
        self,
        command_line: str,
        *,
        directory: str,
        environment: dict[str, str],
        stdout: IO[bytes],
        stderr: IO[bytes],
        successor: str | None = None,
        token: wintypes.HANDLE | None = None,
    ) -> None:
        """`successor` is a pattern for the executable that the first process hands over to."""
        # Suspended, so that it cannot start a child before it is in the job.
        with Path(os.devnull).open("rb") as stdin:
            self.process_id, self._first = start_suspended(
                command_line, directory, environment, (stdin, stdout, stderr), token
            )
        self._images: dict[int, str] = {}
        self._first_seen: dict[int, float] = {}
        self._successor_pattern = successor
        self._successor = wintypes.HANDLE()
        # A child may break away from the inner job, and then stays in the outer one.
        self._job, inner = _new_job(), _new_job()
        self.launches = Launches(self._job)
        for job in (self._job, inner):
            checked(kernel32.AssignProcessToJobObject(job, self._first))
        checked(
            kernel32.SetInformationJobObject(
                inner, _JOB_EXTENDED_LIMITS, _ALLOW_BREAKAWAY, len(_ALLOW_BREAKAWAY)
            )
        )
        kernel32.CloseHandle(inner)
        ntdll.NtResumeProcess(self._first)

    def running(self) -> dict[int, str]:
        """Return the executable of each living process, by process id."""
        found = _ProcessIds()
        checked(
            kernel32.QueryInformationJobObject(
                self._job, _JOB_PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
            )
        )
        self._images = {
            process_id: self._images.get(process_id) or image_path(process_id)
            for process_id in found.ids[: found.listed]
        }
        self._hold_successor()
        now = time.monotonic()
        self._first_seen = {number: self._first_seen.get(number, now) for number in self._images}
        return {
            process_id: image
            for process_id, image in self._images.items()
            if process_id == self.process_id
            or now - self._first_seen[process_id]
            < _SYSTEM_HELPERS.get(PureWindowsPath(image).name.lower(), math.inf)
        }

    @property
    def awaits_successor(self) -> bool:
        return bool(self._successor_pattern and not self._successor)

    def _hold_successor(self) -> None:
        """Only a handle keeps a process's exit code beyond its end."""
        for process_id, image in self._images.items() if self.awaits_successor else ():
            if re.search(self._successor_pattern or "", image, re.IGNORECASE):
                rights = _PROCESS_QUERY_LIMITED_INFORMATION | _SYNCHRONIZE
                self._successor = wintypes.HANDLE(kernel32.OpenProcess(rights, False, process_id))
                return

    def exit_code(self) -> int | None:
        """Return the first process's, or its successor's if it exited with 0; None until then."""
        first = exit_code(self._first)
        return exit_code(self._successor) if first == 0 and self._successor else first

    def wait_for(self, process_id: int, seconds: float) -> None:
        """Return when that process has ended, or after `seconds`."""
        process = wintypes.HANDLE(kernel32.OpenProcess(_SYNCHRONIZE, False, process_id))
        if process:
            kernel32.WaitForSingleObject(process, int(seconds * 1000))
            kernel32.CloseHandle(process)
        else:
            time.sleep(seconds / 10)

    def kill(self) -> None:
        kernel32.TerminateJobObject(self._job, 1)
