"""What this machine can do, found by trying. Nothing that is tried leaves a trace."""

import ctypes
import os
import winreg
from ctypes import wintypes
from pathlib import Path
from typing import Any

from ..context import HOME, HOME_NAME, Context
from ..win32 import checked, kernel32, library, ntdll
from .sessions import as_standard_user, run

# Written as the agent starts. Only a reset, or a run that leaves no change, takes it away.
_MARKER = HOME / "used"
_ARM64 = 0xAA64
_STATION_FLAGS, _VISIBLE = 1, 0x1
# 192.0.2.1, which is reserved for examples. Only the routing table is asked; nothing is sent.
_FAR_ADDRESS = 0x010200C0


def mark(context: Context, *, used: bool) -> bool:
    """Write or remove the marker, and return whether it was there."""
    was = _MARKER.exists()
    if used:
        _MARKER.touch()
    else:
        _MARKER.unlink(missing_ok=True)
    return was


def abilities(context: Context) -> dict[str, Any]:
    shell = context.expand(r"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe")
    try:
        standard, why_not = as_standard_user(context, "survey.rights", {}), ""
    except OSError as error:
        standard, why_not = None, str(error)
    return {
        "computer": os.environ["COMPUTERNAME"],
        "user": os.environ["USERNAME"],
        "wine": _wine_version(),
        "arm64": _is_arm64(),
        "desktop": _has_desktop(),
        "online": online(context),
        "own_rights": rights(context),
        "standard_rights": standard,
        "standard_error": why_not,
        "powershell": run(context, shell, "-NoProfile", "-Command", "exit 7").get("exit_code") == 7,
    }


def rights(context: Context) -> dict[str, bool]:
    """Tell where this process may write."""
    return {
        "programs": _may_write(context.path("%ProgramFiles%")),
        "registry": _may_write_machine_key(),
        "profile": _may_write(context.path("%TEMP%")),
    }


def online(context: Context) -> bool:
    interface = wintypes.DWORD()
    failed = library("iphlpapi").GetBestInterface(_FAR_ADDRESS, ctypes.byref(interface))
    # The first interface is the loopback.
    return not failed and interface.value > 1


def _may_write(folder: Path) -> bool:
    trial = folder / f"{HOME_NAME}-{os.urandom(4).hex()}.tmp"
    try:
        trial.touch()
    except PermissionError:
        return False
    trial.unlink()
    return True


def _may_write_machine_key() -> bool:
    try:
        winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, "Software", access=winreg.KEY_WRITE).Close()
    except PermissionError:
        return False
    return True


def _wine_version() -> str | None:
    if not hasattr(ntdll, "wine_get_version"):
        return None
    ntdll.wine_get_version.restype = ctypes.c_char_p
    return str(ntdll.wine_get_version().decode())


def _is_arm64() -> bool:
    emulated, native = wintypes.USHORT(), wintypes.USHORT()
    this = wintypes.HANDLE(kernel32.GetCurrentProcess())
    checked(kernel32.IsWow64Process2(this, ctypes.byref(emulated), ctypes.byref(native)))
    return native.value == _ARM64


def _has_desktop() -> bool:
    user32, flags = library("user32"), (wintypes.DWORD * 3)()
    user32.GetProcessWindowStation.restype = wintypes.HANDLE
    station = wintypes.HANDLE(user32.GetProcessWindowStation())
    asked = user32.GetUserObjectInformationW(
        station, _STATION_FLAGS, flags, ctypes.sizeof(flags), None
    )
    session = wintypes.DWORD()
    kernel32.ProcessIdToSessionId(os.getpid(), ctypes.byref(session))
    return bool(asked and flags[2] & _VISIBLE and session.value)
