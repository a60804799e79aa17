"""Amend the cached copies of MSI packages, so that Wine uninstalls them as Windows would.

Windows Installer remembers the folder that was chosen, and Wine's does not. And Wine's removes
every machine-wide variable that a package set, even one that the package marks as permanent.
"""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

from .context import Context
from .win32 import library

_READ, _TRANSACT = 0, 1
# The signs before a variable's name: * for the machine, and no - for "remove at uninstall".
_PERMANENT = re.compile(r"[=+]*\*[=+]*[^-!=+]")


def amend(context: Context, *, properties: dict[str, str]) -> list[str]:
    """Amend each package that is new since the last call, and return their paths."""
    cached = {str(path) for path in context.path(r"%SystemRoot%\Installer").glob("*.msi")}
    new = sorted(cached - context.kept.get(__name__, set()))
    context.kept[__name__] = cached
    for package in new:
        _amend(package, properties)
    return new


def _amend(package: str, properties: dict[str, str]) -> None:
    with _opened(package, _READ) as database:
        names = _query(database, "SELECT `Name` FROM `Environment`")
    # Wine spoils a package when it saves an empty table. So the table is read through a handle
    # of its own, and these rows are not deleted, but given to a component that does not exist.
    permanent = [*filter(_PERMANENT.match, names)]
    if not permanent and not properties:
        return
    with _opened(package, _TRANSACT) as database:
        for name in permanent:
            _query(
                database, "UPDATE `Environment` SET `Component_` = ? WHERE `Name` = ?", "-", name
            )
        for name, value in properties.items():
            _query(database, "DELETE FROM `Property` WHERE `Property` = ?", name)
            _query(
                database, "INSERT INTO `Property` (`Property`, `Value`) VALUES (?, ?)", name, value
            )
        library("msi").MsiDatabaseCommit(database)


@contextmanager
def _opened(package: str, mode: int) -> Iterator[wintypes.DWORD]:
    """Every query fails on a file that is no package, which leaves it as it is."""
    database = wintypes.DWORD()
    library("msi").MsiOpenDatabaseW(package, ctypes.c_void_p(mode), ctypes.byref(database))
    try:
        yield database
    finally:
        library("msi").MsiCloseHandle(database)


def _query(database: wintypes.DWORD, statement: str, *values: str) -> list[str]:
    """Return the first column of the result; nothing if the package has no such table."""
    msi, view, row = library("msi"), wintypes.DWORD(), wintypes.DWORD()
    if msi.MsiDatabaseOpenViewW(database, statement, ctypes.byref(view)):
        return []
    parameters = msi.MsiCreateRecord(len(values))
    for number, value in enumerate(values, start=1):
        msi.MsiRecordSetStringW(parameters, number, value)
    msi.MsiViewExecute(view, parameters)
    column, text = [], ctypes.create_unicode_buffer(1024)
    while statement.startswith("SELECT") and not msi.MsiViewFetch(view, ctypes.byref(row)):
        msi.MsiRecordGetStringW(row, 1, text, ctypes.byref(wintypes.DWORD(len(text))))
        column.append(text.value)
        msi.MsiCloseHandle(row)
    msi.MsiCloseHandle(parameters)
    msi.MsiCloseHandle(view)
    return column
