"""Open an MSI package, and repeat those of its actions that change nothing on the machine."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

from ..win32 import library
from .msi_database import TEXT_LENGTH, Database, query, read_sequence, reading

_SEARCHES = ("AppSearch", "FindRelatedProducts", "CostInitialize", "FileCost", "CostFinalize")
_ACTION_KIND, _SETS_DIRECTORY, _SETS_PROPERTY = 0x3F, 35, 51
_NO_INTERFACE = 2
_FALSE = 0


def custom_actions(database: Database) -> dict[str, int]:
    """Return the kind of each."""
    rows = query(database, "SELECT `Action`, `Type` FROM `CustomAction`")
    return {action: int(kind) & _ACTION_KIND for action, kind in rows}


def is_repeatable(action: str, kinds: dict[str, int]) -> bool:
    return action in _SEARCHES or kinds.get(action) in (_SETS_DIRECTORY, _SETS_PROPERTY)


@contextmanager
def replayed(package: str, given: dict[str, str], actions: list[str]) -> Iterator[wintypes.DWORD]:
    """Yield a session with the properties `given`, after the repeatable ones of `actions`."""
    with reading(package) as database:
        conditions, kinds = read_sequence(database), custom_actions(database)
    msi, session = library("msi"), wintypes.DWORD()
    msi.MsiSetInternalUI(_NO_INTERFACE, None)
    msi.MsiOpenPackageW(package, ctypes.byref(session))
    try:
        for name, value in ({"UILevel": str(_NO_INTERFACE)} | given).items():
            msi.MsiSetPropertyW(session, name, value)
        for action in actions:
            if is_repeatable(action, kinds) and holds(session, conditions[action]):
                msi.MsiDoActionW(session, action)
        yield session
    finally:
        msi.MsiCloseHandle(session)


def holds(session: wintypes.DWORD, condition: str) -> bool:
    return bool(library("msi").MsiEvaluateConditionW(session, condition) != _FALSE)


def formatted(session: wintypes.DWORD, template: str) -> str:
    """Fill in its properties."""
    msi, text = library("msi"), ctypes.create_unicode_buffer(TEXT_LENGTH)
    record = msi.MsiCreateRecord(0)
    msi.MsiRecordSetStringW(record, 0, template)
    msi.MsiFormatRecordW(session, record, text, ctypes.byref(wintypes.DWORD(len(text))))
    msi.MsiCloseHandle(record)
    return text.value
