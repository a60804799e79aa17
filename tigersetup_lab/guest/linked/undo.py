"""Take changes back. What resists is left, for the next snapshot to show."""

import winreg
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..context import Context
from ..win32 import kernel32
from .sessions import run

_HIVES = {
    "HKLM": winreg.HKEY_LOCAL_MACHINE,
    "HKCU": winreg.HKEY_CURRENT_USER,
    "HKU": winreg.HKEY_USERS,
}
_ORDINARY_FILE = 0x80
_TEXTS_AND_NUMBERS = ("REG_SZ", "REG_EXPAND_SZ", "REG_MULTI_SZ", "REG_DWORD", "REG_QWORD")


def apply(
    context: Context,
    *,
    services: list[str],
    files: list[str],
    values: list[dict[str, Any]],
    keys: list[str],
) -> dict[str, Any]:
    """Remove these, deepest first, and give each value its `before`. No tree goes as a whole."""
    control = context.expand(r"%SystemRoot%\System32\sc.exe")
    for service in services:
        for verb in ("stop", "delete"):
            run(context, control, verb, service)
    for path in sorted(files, key=len, reverse=True):
        with suppress(OSError):
            _remove(Path(rf"\\?\{path}"))
    for value in values:
        with suppress(OSError):
            _put_back(**value)
    for key in sorted(keys, key=len, reverse=True):
        with suppress(OSError):
            winreg.DeleteKeyEx(*_locate(key))
    return {"path": ""}


def _remove(path: Path) -> None:
    kernel32.SetFileAttributesW(str(path), _ORDINARY_FILE)
    if path.is_dir():
        path.rmdir()
    else:
        path.unlink()


def _put_back(key: str, name: str, before: dict[str, Any] | None) -> None:
    if before is None:
        with winreg.OpenKey(*_locate(key), access=winreg.KEY_SET_VALUE) as handle:
            winreg.DeleteValue(handle, name)
    elif before["type"] in (*_TEXTS_AND_NUMBERS, "REG_BINARY"):
        kind, data = before["type"], before["data"]
        with winreg.CreateKeyEx(*_locate(key), access=winreg.KEY_SET_VALUE) as handle:
            data = bytes.fromhex(data) if kind == "REG_BINARY" else data
            winreg.SetValueEx(handle, name, 0, getattr(winreg, kind), data)


def _locate(key: str) -> tuple[int, str]:
    hive, _, subkey = key.partition("\\")
    return _HIVES[hive.upper()], subkey
