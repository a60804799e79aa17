"""Write a hive of the running machine to a file."""

import ctypes
import marshal
import winreg
from ctypes import wintypes
from pathlib import Path

from ..registry import enumerated
from ..win32 import library
from . import binary_hive
from .hives import WALKED, Walk
from .values import Values, from_bytes, printable

_UNCOMPACTED, _OPEN_LINK = 4, 8
_MORE_DATA = 234
_LONGEST_NAME = 16384


def save(key: winreg.HKEYType, file: Path, like: Path | None = None) -> None:
    """Have Windows save the hive, or else walk it. `like` is a save whose form it must have."""
    file.unlink(missing_ok=True)
    if not (like and _header(like).startswith(WALKED)):
        handle = wintypes.HKEY(int(key))
        error = library("advapi32").RegSaveKeyExW(handle, str(file), None, _UNCOMPACTED)
        if error and like:
            raise ctypes.WinError(error)
        if not error and _is_whole(_header(file)):
            return
    file.write_bytes(WALKED + marshal.dumps(walk(key)))


def _header(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(64)


def _is_whole(header: bytes) -> bool:
    return not header.startswith(binary_hive.SIGNATURE) or binary_hive.is_whole(header)


def walk(root: winreg.HKEYType) -> Walk:
    """Read every key. A link is not followed, and a key that denies reading has no values."""
    found: Walk = {}
    name, data = ctypes.create_unicode_buffer(_LONGEST_NAME), ctypes.create_string_buffer(65536)

    def visit(key: winreg.HKEYType, path: str) -> None:
        found[path] = marshal.dumps(_values(key, name, data), 2)
        for subkey in [*enumerated(winreg.EnumKey, key)]:
            below = f"{path}\\{printable(subkey)}" if path else printable(subkey)
            try:
                with winreg.OpenKey(key, subkey, _OPEN_LINK) as opened:
                    visit(opened, below)
            except PermissionError:
                found[below] = marshal.dumps({})
            except FileNotFoundError:
                continue  # It has just been deleted.

    visit(root, "")
    return found


def _values(
    key: winreg.HKEYType, name: "ctypes.Array[ctypes.c_wchar]", data: "ctypes.Array[ctypes.c_char]"
) -> Values:
    """Not through `winreg`, which decodes data in its own way."""
    found: Values = {}
    index, kind = 0, wintypes.DWORD()
    while True:
        length, size = wintypes.DWORD(len(name)), wintypes.DWORD(len(data))
        into = (name, ctypes.byref(length), None, ctypes.byref(kind), data, ctypes.byref(size))
        error = library("advapi32").RegEnumValueW(wintypes.HKEY(int(key)), index, *into)
        if error == _MORE_DATA:
            data = ctypes.create_string_buffer(2 * max(size.value, len(data)))
        elif error:
            return found
        else:
            found[printable(name.value)] = from_bytes(
                kind.value, ctypes.string_at(data, size.value)
            )
            index += 1
