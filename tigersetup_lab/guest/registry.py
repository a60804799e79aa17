"""Registry keys and values, raw and with their types."""

import ctypes
import winreg
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, TypeVar

from .backup import as_backup
from .context import MACHINE_VARIABLES, USER_VARIABLES, Context
from .win32 import ntdll

T = TypeVar("T")
_AS_BACKUP = 4
_NO_MORE_ITEMS, _KEY_DELETED = 259, 1018
_HIVES = {
    "HKLM": winreg.HKEY_LOCAL_MACHINE,
    "HKCU": winreg.HKEY_CURRENT_USER,
    "HKU": winreg.HKEY_USERS,
}
_VIEWS = {64: winreg.KEY_WOW64_64KEY, 32: winreg.KEY_WOW64_32KEY}
_TYPES = {
    getattr(winreg, name): name
    for name in (
        "REG_NONE",
        "REG_SZ",
        "REG_EXPAND_SZ",
        "REG_BINARY",
        "REG_DWORD",
        "REG_MULTI_SZ",
        "REG_QWORD",
    )
}


def locate(context: Context, key: str) -> tuple[int, str]:
    hive, _, subkey = key.partition("\\")
    if hive.upper() == "HKCU":
        hive, _, subkey = f"{context.user_hive}\\{subkey}".partition("\\")
    return _HIVES[hive.upper()], subkey


def read(context: Context, *, key: str, view: int = 64) -> dict[str, Any]:
    try:
        handle = _opened(context, key, _VIEWS[view])
    except FileNotFoundError:
        return {"key": key, "exists": False, "values": {}, "subkeys": []}
    with handle:
        return {
            "key": key,
            "exists": True,
            "subkeys": [*enumerated(winreg.EnumKey, handle)],
            "values": dict(_value(*value) for value in enumerated(winreg.EnumValue, handle)),
        }


def _opened(context: Context, key: str, view: int = winreg.KEY_WOW64_64KEY) -> winreg.HKEYType:
    try:
        return winreg.OpenKey(*locate(context, key), access=winreg.KEY_READ | view)
    except PermissionError:
        with as_backup():
            return winreg.OpenKey(*locate(context, key), _AS_BACKUP, winreg.KEY_READ | view)


def enumerated(item: Callable[[winreg.HKEYType, int], T], key: winreg.HKEYType) -> Iterator[T]:
    """Yield a key's subkeys or values. They are not counted first, since the key may change."""
    for index in count():
        try:
            yield item(key, index)
        except OSError as error:
            if error.winerror in (_NO_MORE_ITEMS, _KEY_DELETED):
                return
            raise


def _value(name: str, data: Any, kind: int) -> tuple[str, dict[str, Any]]:
    if data is None or isinstance(data, bytes):
        data = (data or b"").hex()
    return name, {"type": _TYPES.get(kind, f"REG_{kind}"), "data": data}


def data(context: Context, key: str, name: str) -> Any:
    """Return one value's data, or None if the key or the value is absent."""
    try:
        with _opened(context, key) as handle:
            return winreg.QueryValueEx(handle, name)[0]
    except FileNotFoundError:
        return None


def write(context: Context, *, key: str, value: str, type: str, data: Any) -> dict[str, Any]:
    with winreg.CreateKeyEx(*locate(context, key), access=winreg.KEY_WRITE) as handle:
        winreg.SetValueEx(handle, value, 0, getattr(winreg, type), data)
    return {"path": f"{key}\\{value}"}


def delete(context: Context, *, key: str, value: str) -> dict[str, Any]:
    with winreg.OpenKey(*locate(context, key), access=winreg.KEY_WRITE) as handle:
        winreg.DeleteValue(handle, value)
    return {"path": f"{key}\\{value}"}


def variable(context: Context, *, variable: str) -> dict[str, Any]:
    """Return an environment variable as each scope stores it."""
    stored = {}
    for scope, key in (("machine", MACHINE_VARIABLES), ("user", USER_VARIABLES)):
        values = {name.lower(): value for name, value in read(context, key=key)["values"].items()}
        stored[scope] = values.get(variable.lower())
    return stored


def save_hives(context: Context, *, hives: list[str]) -> dict[str, str]:
    """Write whole hives to files for the Wine lab to read. Only Wine can save ``HKLM`` itself."""
    backup_privilege = 17
    ntdll.RtlAdjustPrivilege(backup_privilege, True, False, ctypes.byref(ctypes.c_bool()))
    saved = {}
    for number, hive in enumerate(hives):
        path = context.work / f"hive-{number}.reg"
        path.unlink(missing_ok=True)
        with winreg.OpenKey(*locate(context, hive)) as handle:
            winreg.SaveKey(handle, str(path))
        saved[hive] = str(path)
    return saved
