"""A process and all its descendants, held in a job object.

Uninstallers of NSIS and Inno Setup hand over to a copy of themselves and exit at once, so only
the end of the whole tree means that the work is done.
"""

import ctypes
import subprocess
import time
from ctypes import wintypes
from pathlib import PureWindowsPath
from typing import IO

from .win32 import checked, kernel32, ntdll

_CREATE_SUSPENDED = 0x4
_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
_SYNCHRONIZE = 0x100000
_JOB_PROCESS_ID_LIST = 3
_LISTED_AT_MOST = 4096
# Windows starts these on a program's behalf and decides when they end.
_SYSTEM_HELPERS = {"conhost.exe", "explorer.exe"}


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
    path = ctypes.create_unicode_buffer(32768)
    if process:
        kernel32.QueryFullProcessImageNameW(
            process, 0, path, ctypes.byref(wintypes.DWORD(len(path)))
        )
        kernel32.CloseHandle(process)
    return path.value


class ProcessTree:
    def __init__(
        self,
        command_line: str,
        *,
        directory: str,
        environment: dict[str, str],
        stdout: IO[bytes],
        stderr: IO[bytes],
    ) -> None:
        # Suspended, so that it cannot start a child before it is in the job.
        self.root = subprocess.Popen(
            command_line,
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
        )
        handle = wintypes.HANDLE(self.root._handle)  # type: ignore[attr-defined]
        self._job = wintypes.HANDLE(checked(kernel32.CreateJobObjectW(None, None)))
        self._images: dict[int, str] = {}
        checked(kernel32.AssignProcessToJobObject(self._job, handle))
        ntdll.NtResumeProcess(handle)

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
        return {
            process_id: image
            for process_id, image in self._images.items()
            if process_id == self.root.pid
            or PureWindowsPath(image).name.lower() not in _SYSTEM_HELPERS
        }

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
