"""The Windows Installer service, which does an MSI's work outside the command's process tree.

It runs one install at a time, goes on when its client is killed, and turns others away with 1618.
"""

import time
from collections.abc import Callable
from ctypes import wintypes
from functools import wraps
from typing import Any

from .context import Context
from .waiting import until
from .win32 import kernel32

_MUTEX = r"Global\_MSIExecute"
_SYNCHRONIZE, _TERMINATE, _WAIT_TIMEOUT = 0x100000, 0x1, 0x102
_ALREADY_RUNNING = 1618
# Less than the host waits beyond a command's own timeout.
_PATIENCE_SECONDS = 240

kernel32.OpenMutexW.restype = wintypes.HANDLE


def awaited(run: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """Have a command start and end with the service idle, and try again if it was turned away.

    A command that gets 1618 while nobody else installs has collided with itself, and keeps it.
    """

    @wraps(run)
    def patiently(context: Context, **parameters: Any) -> dict[str, Any]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        _await_idle(deadline)
        while True:
            started = time.monotonic()
            record = run(context, **parameters)
            if record.get("exit_code") != _ALREADY_RUNNING or not is_busy():
                break
            _await_idle(deadline)
        if record["end"] == "triggered" and parameters["until"]["leave_running"]:
            return record
        if record["end"] != "exited":
            _end_workers()
        _await_idle(deadline + time.monotonic() - started)
        return record

    return patiently


def is_busy() -> bool:
    if not (mutex := wintypes.HANDLE(kernel32.OpenMutexW(_SYNCHRONIZE, False, _MUTEX))):
        return False
    if not (held := bool(kernel32.WaitForSingleObject(mutex, 0) == _WAIT_TIMEOUT)):
        kernel32.ReleaseMutex(mutex)
    kernel32.CloseHandle(mutex)
    return held


def workers() -> dict[int, str]:
    """Return the executable of each process that the service has started, by process id."""
    if not (mutex := wintypes.HANDLE(kernel32.OpenMutexW(_SYNCHRONIZE, False, _MUTEX))):
        return {}
    kernel32.CloseHandle(mutex)
    from .desktop import processes

    table = processes.table()
    managers = processes.named("services.exe")
    return {
        worker: image
        for service, process in table.items()
        if process.name.lower() == "msiexec.exe" and process.parent in managers
        for worker, image in processes.Descendants(service, _end).running().items()
        if worker != service
    }


def _end_workers() -> None:
    """A custom action that waits for a person would keep the service from rolling back."""
    for worker in workers():
        _end(worker)


def _end(process_id: int) -> None:
    process = wintypes.HANDLE(kernel32.OpenProcess(_TERMINATE, False, process_id))
    kernel32.TerminateProcess(process, 1)
    kernel32.CloseHandle(process)


def _await_idle(deadline: float) -> None:
    if until(is_busy, deadline - time.monotonic(), done=lambda busy: not busy):
        raise TimeoutError(f"the Windows Installer service was busy for {_PATIENCE_SECONDS} s")
