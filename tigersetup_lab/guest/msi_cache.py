"""Windows Installer remembers where it put a product, and Wine's does not."""

import ctypes
from contextlib import ExitStack
from ctypes import wintypes

from .context import Context
from .win32 import library

_OPEN_FOR_WRITING = ctypes.c_void_p(1)
_STATEMENTS = (
    "DELETE FROM `Property` WHERE `Property` = ?",
    "INSERT INTO `Property` (`Property`, `Value`) VALUES (?, ?)",
)


def remember(context: Context, *, properties: dict[str, str]) -> list[str]:
    """Write the properties into the cached packages, from which an uninstall works."""
    packages = [str(path) for path in context.path(r"%SystemRoot%\Installer").glob("*.msi")]
    return [package for package in packages if _store(package, properties)]


def _store(package: str, properties: dict[str, str]) -> bool:
    msi, database = library("msi"), wintypes.DWORD()
    if msi.MsiOpenDatabaseW(package, _OPEN_FOR_WRITING, ctypes.byref(database)):
        return False
    with ExitStack() as handles:
        handles.callback(msi.MsiCloseHandle, database)
        for name, value in properties.items():
            handles.callback(msi.MsiCloseHandle, record := msi.MsiCreateRecord(2))
            msi.MsiRecordSetStringW(record, 1, name)
            msi.MsiRecordSetStringW(record, 2, value)
            for statement in _STATEMENTS:
                view = wintypes.DWORD()
                msi.MsiDatabaseOpenViewW(database, statement, ctypes.byref(view))
                msi.MsiViewExecute(view, record)
                msi.MsiCloseHandle(view)
        return not msi.MsiDatabaseCommit(database)
