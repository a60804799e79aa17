"""Registry keys and values, raw and with their types."""

import ctypes
import winreg
from typing import Any

from .context import MACHINE_VARIABLES, USER_VARIABLES, Context
from .win32 import ntdll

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


def _locate(context: Context, key: str) -> tuple[int, str]:
    hive, _, subkey = key.partition("\\")
    if hive.upper() == "HKCU":
        hive, _, subkey = f"{context.user_hive}\\{subkey}".partition("\\")
    return _HIVES[hive.upper()], subkey


def read(context: Context, *, key: str, view: int = 64) -> dict[str, Any]:
    try:
        handle = winreg.OpenKey(*_locate(context, key), access=winreg.KEY_READ | _VIEWS[view])
    except FileNotFoundError:
        return {"key": key, "exists": False, "values": {}, "subkeys": []}
    with handle:
        subkeys, values, _ = winreg.QueryInfoKey(handle)
        return {
            "key": key,
            "exists": True,
            "subkeys": [winreg.EnumKey(handle, index) for index in range(subkeys)],
            "values": dict(_value(*winreg.EnumValue(handle, index)) for index in range(values)),
        }


def _value(name: str, data: Any, kind: int) -> tuple[str, dict[str, Any]]:
    if data is None or isinstance(data, bytes):
        data = (data or b"").hex()
    return name, {"type": _TYPES.get(kind, f"REG_{kind}"), "data": data}


def data(context: Context, key: str, name: str) -> Any:
    """Return one value's data, or None if the key or the value is absent."""
    try:
        with winreg.OpenKey(*_locate(context, key)) as handle:
            return winreg.QueryValueEx(handle, name)[0]
    except FileNotFoundError:
        return None


def write(context: Context, *, key: str, value: str, type: str, data: Any) -> dict[str, Any]:
    with winreg.CreateKeyEx(*_locate(context, key), access=winreg.KEY_WRITE) as handle:
        winreg.SetValueEx(handle, value, 0, getattr(winreg, type), data)
    return {"path": f"{key}\\{value}"}


def delete(context: Context, *, key: str, value: str) -> dict[str, Any]:
    with winreg.OpenKey(*_locate(context, key), access=winreg.KEY_WRITE) as handle:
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
    """Write the hives to files, which takes a thousandth of the time of walking them."""
    backup_privilege = 17
    ntdll.RtlAdjustPrivilege(backup_privilege, True, False, ctypes.byref(ctypes.c_bool()))
    saved = {}
    for number, hive in enumerate(hives):
        path = context.work / f"hive-{number}.reg"
        path.unlink(missing_ok=True)
        with winreg.OpenKey(*_locate(context, hive)) as handle:
            winreg.SaveKey(handle, str(path))
        saved[hive] = str(path)
    return saved
