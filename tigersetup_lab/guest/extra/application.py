"""An installed application on the signed-in user's desktop, kept running across commands."""

import ctypes
from ctypes import wintypes
from pathlib import PureWindowsPath
from typing import Any

from .. import desktop
from ..context import Context
from ..desktop import processes
from ..process_tree import image_path
from ..waiting import until
from ..win32 import kernel32

_LIFETIME_SECONDS = 3000


def launch(context: Context, *, path: str, timeout_seconds: float) -> dict[str, Any]:
    """Start it, and wait until it has a window that answers."""
    screen, executable = desktop.of(context), context.expand(path)
    screen.start(executable, "", _LIFETIME_SECONDS)

    def titles() -> list[str]:
        own = _instances(executable)
        return [w.title for w in screen.windows(own) if screen.responds(w)] if own else []

    windows = until(titles, timeout_seconds)
    launched = context.kept[executable] = _instances(executable)
    return {"path": executable, "windows": windows, "sessions": list(map(_session, launched))}


def await_restart(context: Context, *, path: str, timeout_seconds: float) -> dict[str, Any]:
    """Count the instances that `launch` did not see."""
    executable = context.expand(path)
    earlier = set(context.kept[executable])
    later = until(lambda: set(_instances(executable)) - earlier, timeout_seconds)
    return {"path": executable, "count": len(later)}


def stop(context: Context, *, path: str) -> dict[str, Any]:
    executable = context.expand(path)
    for process_id in _instances(executable):
        desktop.of(context).stop(process_id)
    return {"path": executable}


def _instances(executable: str) -> list[int]:
    alike = processes.named(PureWindowsPath(executable).name)
    return [number for number in alike if image_path(number).lower() == executable.lower()]


def _session(process_id: int) -> int:
    session = wintypes.DWORD()
    kernel32.ProcessIdToSessionId(process_id, ctypes.byref(session))
    return session.value
