"""Read and edit the tables of an MSI package."""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import wintypes

from ..win32 import library

Database = wintypes.DWORD

TEXT_LENGTH = 4096
_READ, _TRANSACT = 0, 1


def reading(package: str) -> AbstractContextManager[Database]:
    return _opened(package, _READ)


@contextmanager
def editing(package: str) -> Iterator[Database]:
    """Wine spoils a package when it saves an empty table, so touch only tables that have rows."""
    with _opened(package, _TRANSACT) as database:
        yield database
        library("msi").MsiDatabaseCommit(database)


@contextmanager
def _opened(package: str, mode: int) -> Iterator[Database]:
    """Every query fails on a file that is no package, which leaves it as it is."""
    database = Database()
    library("msi").MsiOpenDatabaseW(package, ctypes.c_void_p(mode), ctypes.byref(database))
    try:
        yield database
    finally:
        library("msi").MsiCloseHandle(database)


def query(database: Database, statement: str, *values: str) -> list[list[str]]:
    """Return the rows of the result as text; none if the package has no such table."""
    msi, view, record = library("msi"), wintypes.DWORD(), wintypes.DWORD()
    if msi.MsiDatabaseOpenViewW(database, statement, ctypes.byref(view)):
        return []
    parameters = msi.MsiCreateRecord(len(values))
    for number, value in enumerate(values, start=1):
        msi.MsiRecordSetStringW(parameters, number, value)
    msi.MsiViewExecute(view, parameters)
    rows, text = [], ctypes.create_unicode_buffer(TEXT_LENGTH)

    def cell(number: int) -> str:
        msi.MsiRecordGetStringW(record, number, text, ctypes.byref(wintypes.DWORD(len(text))))
        return text.value

    while statement.startswith("SELECT") and not msi.MsiViewFetch(view, ctypes.byref(record)):
        rows.append([cell(n) for n in range(1, msi.MsiRecordGetFieldCount(record) + 1)])
        msi.MsiCloseHandle(record)
    msi.MsiCloseHandle(parameters)
    msi.MsiCloseHandle(view)
    return rows


def read_properties(database: Database) -> dict[str, str]:
    return {row[0]: row[1] for row in query(database, "SELECT `Property`, `Value` FROM `Property`")}


def set_property(database: Database, name: str, value: str) -> None:
    """An empty value removes it."""
    query(database, "DELETE FROM `Property` WHERE `Property` = ?", name)
    if value:
        query(database, "INSERT INTO `Property` (`Property`, `Value`) VALUES (?, ?)", name, value)


def read_sequence(database: Database) -> dict[str, str]:
    """Return the actions of a silent install in their order, each with its condition."""
    rows = query(database, "SELECT `Sequence`, `Action`, `Condition` FROM `InstallExecuteSequence`")
    scheduled = [row for row in rows if row[0].isdecimal()]
    return {action: when for _, action, when in sorted(scheduled, key=lambda row: int(row[0]))}
