"""The agent and all that it starts share a job, which Windows ends when the agent is gone."""

import ctypes
import os
import struct
import time
from ctypes import wintypes
from functools import cache
from pathlib import PureWindowsPath
from typing import Any, NoReturn

from ..context import HOME_NAME, Context
from ..process_tree import image_path
from ..win32 import checked, kernel32

_PROCESS_IDS, _EXTENDED_LIMITS = 3, 9
_END_WITH_LAST_HANDLE = struct.pack("<16xI124x", 0x2000)
_LISTED_AT_MOST = 4096
_TERMINATE = 0x1
_TAKEN, _TAKEN_FROM_THE_DEAD = 0, 0x80
# Long enough for an agent that has just been told to end.
_PATIENCE_MILLISECONDS = 10_000
_END_SECONDS = 30


def take() -> None:
    kernel32.CreateMutexW.restype = wintypes.HANDLE
    mutex = wintypes.HANDLE(checked(kernel32.CreateMutexW(None, False, rf"Global\{HOME_NAME}")))
    waited = kernel32.WaitForSingleObject(mutex, _PATIENCE_MILLISECONDS)
    if waited not in (_TAKEN, _TAKEN_FROM_THE_DEAD):
        raise SystemExit("another run's agent is at work on this machine")
    checked(
        kernel32.AssignProcessToJobObject(_job(), wintypes.HANDLE(kernel32.GetCurrentProcess()))
    )


def end() -> NoReturn:
    kernel32.TerminateJobObject(_job(), 0)
    os._exit(0)


def release(context: Context) -> dict[str, Any]:
    """End the programs that earlier steps left running, and close the files that they held."""
    for name, kept in list(context.kept.items()):
        if isinstance(kept, int) and PureWindowsPath(name).is_absolute():
            kernel32.CloseHandle(wintypes.HANDLE(context.kept.pop(name)))
    deadline = time.monotonic() + _END_SECONDS
    while others := _others():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{image_path(others[0])} cannot be ended")
        for process_id in others:
            process = wintypes.HANDLE(kernel32.OpenProcess(_TERMINATE, False, process_id))
            kernel32.TerminateProcess(process, 1)
            kernel32.CloseHandle(process)
        time.sleep(0.05)
    return {"path": ""}


def _others() -> list[int]:
    # Two counts of four bytes each come before the ids.
    listing = (ctypes.c_size_t * (1 + _LISTED_AT_MOST))()
    checked(
        kernel32.QueryInformationJobObject(
            _job(), _PROCESS_IDS, listing, ctypes.sizeof(listing), None
        )
    )
    return [number for number in listing[1 : 1 + (listing[0] >> 32)] if number != os.getpid()]


@cache
def _job() -> wintypes.HANDLE:
    job = wintypes.HANDLE(checked(kernel32.CreateJobObjectW(None, None)))
    limits = _END_WITH_LAST_HANDLE
    checked(kernel32.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits)))
    return job
