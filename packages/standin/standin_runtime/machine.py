"""Reads and changes the things that an installation owns.

A resource is a JSON object. Its `store` says where it lives, and its state is one JSON value: a
file's hash, a registry value's `[type, data]`, `True` for what merely exists, `None` for absence.
"""

import os
import winreg
from contextlib import suppress
from pathlib import Path
from typing import Any

from .package import Json, sha256

_HIVES = {"HKLM": winreg.HKEY_LOCAL_MACHINE, "HKCU": winreg.HKEY_CURRENT_USER}


def _split(key: str) -> tuple[int, str]:
    hive, _, path = key.partition("\\")
    return _HIVES[hive], path


def key_size(key: str) -> int | None:
    """How many subkeys and values a key has, or None if it does not exist."""
    try:
        with winreg.OpenKey(*_split(key)) as handle:
            return sum(winreg.QueryInfoKey(handle)[:2])
    except FileNotFoundError:
        return None


def read_value(key: str, name: str) -> list[Any] | None:
    try:
        with winreg.OpenKey(*_split(key)) as handle:
            data, kind = winreg.QueryValueEx(handle, name)
    except FileNotFoundError:
        return None
    return [kind, {"hex": data.hex()} if isinstance(data, bytes) else data]


def write_value(key: str, name: str, state: list[Any] | None) -> None:
    if state is None:
        with (
            suppress(FileNotFoundError),
            winreg.OpenKey(*_split(key), access=winreg.KEY_SET_VALUE) as handle,
        ):
            winreg.DeleteValue(handle, name)
        return
    kind, data = state
    with winreg.CreateKey(*_split(key)) as handle:
        raw = bytes.fromhex(data["hex"]) if isinstance(data, dict) else data
        winreg.SetValueEx(handle, name, 0, kind, raw)


def delete_key(key: str) -> None:
    winreg.DeleteKey(*_split(key))


def flush_registry() -> None:
    for hive in _HIVES.values():
        winreg.FlushKey(hive)


def _segments(key: str) -> list[str]:
    value = read_value(key, "Path")
    return value[1].split(";") if value and value[1] else []


def _normal(entry: str) -> str:
    return os.path.expandvars(entry.strip().strip('"')).replace("/", "\\").rstrip("\\").lower()


def set_path_entry(key: str, entry: str, present: bool) -> None:
    segments = _segments(key)
    if present:
        # Going before a final empty segment keeps a trailing `;` trailing.
        segments.insert(len(segments) - (segments[-1:] == [""]), entry)
    else:
        equivalent = [segment for segment in segments if _normal(segment) == _normal(entry)]
        if equivalent:
            segments.remove(entry if entry in equivalent else equivalent[-1])
    write_value(key, "Path", [winreg.REG_EXPAND_SZ, ";".join(segments)] if segments else None)


def read(resource: Json) -> Any:
    where = resource["where"]
    match resource["store"]:
        case "file":
            try:
                return sha256(Path(where).read_bytes())
            except FileNotFoundError:
                return None
        case "directory":
            return Path(where).is_dir() or None
        case "key":
            return key_size(where) is not None or None
        case "path":
            return _normal(resource["name"]) in map(_normal, _segments(where)) or None
        case _:
            return read_value(where, resource["name"])


def write(resource: Json, state: Any) -> bool:
    """Give anything but a file this state. False means that a container was not empty."""
    where = resource["where"]
    if resource["store"] == "value":
        write_value(where, resource["name"], state)
    elif state == read(resource) and not resource.get("duplicate"):
        pass
    elif resource["store"] == "path":
        set_path_entry(where, resource["name"], bool(state))
    elif resource["store"] == "key":
        if state:
            winreg.CreateKey(*_split(where)).Close()
        elif key_size(where):
            return False
        else:
            delete_key(where)
    elif state:
        Path(where).mkdir(parents=True)
    elif any(Path(where).iterdir()):
        return False
    else:
        Path(where).rmdir()
    return True
