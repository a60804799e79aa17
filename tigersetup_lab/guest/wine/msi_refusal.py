"""Add to an MSI's log the sentence with which it refused to install: Wine leaves that out."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes
from pathlib import Path

from ..win32 import library
from .msi_database import TEXT_LENGTH, query, read_sequence, reading

_FAILED_ACTION = re.compile(rb"Action ended \S+ ([\w.]+)\. Return value [03]\.")
_CONDITIONS = "LaunchConditions"
# These and the actions that set a property change nothing on the machine, so they can run again.
_SEARCHES = ("AppSearch", "FindRelatedProducts", "CostInitialize", "FileCost", "CostFinalize")
_ACTION_KIND, _SHOWS_ERROR, _SETS_PROPERTY = 0x3F, 19, 51
_NO_INTERFACE = 2
_FALSE = 0


def explain(package: str, given: dict[str, str], log: str) -> None:
    """`given` holds the properties on the command line."""
    content = Path(log).read_bytes() if Path(log).is_file() else b""
    if (failed := _FAILED_ACTION.search(content)) and (
        sentences := _sentences(package, given, failed[1].decode())
    ):
        with Path(log).open("a", encoding="utf-8") as file:
            print("Product: this package --", " Or: ".join(sentences), file=file)


def _sentences(package: str, given: dict[str, str], failed: str) -> list[str]:
    with reading(package) as database:
        sequence = read_sequence(database)
        conditions = query(database, "SELECT `Condition`, `Description` FROM `LaunchCondition`")
        custom = query(database, "SELECT `Action`, `Type`, `Target` FROM `CustomAction`")
    kinds = {action: int(kind) & _ACTION_KIND for action, kind, _ in custom}
    if kinds.get(failed) == _SHOWS_ERROR:
        conditions = [["0", target] for action, _, target in custom if action == failed]
    elif failed != _CONDITIONS:
        return []
    earlier = [*sequence][: [*sequence, failed].index(failed)]
    repeatable = [a for a in earlier if a in _SEARCHES or kinds.get(a) == _SETS_PROPERTY]
    with _session(package, given) as session:
        for action in repeatable:
            if _holds(session, sequence[action]):
                library("msi").MsiDoActionW(session, action)
        unmet = [_format(session, text) for test, text in conditions if not _holds(session, test)]
    # The package's own code may have met some of them, and it is not run again.
    return unmet if kinds.keys() & set(earlier) - set(repeatable) else unmet[:1]


@contextmanager
def _session(package: str, given: dict[str, str]) -> Iterator[wintypes.DWORD]:
    msi, session = library("msi"), wintypes.DWORD()
    msi.MsiSetInternalUI(_NO_INTERFACE, None)
    msi.MsiOpenPackageW(package, ctypes.byref(session))
    for name, value in ({"UILevel": str(_NO_INTERFACE)} | given).items():
        msi.MsiSetPropertyW(session, name, value)
    try:
        yield session
    finally:
        msi.MsiCloseHandle(session)


def _holds(session: wintypes.DWORD, condition: str) -> bool:
    return bool(library("msi").MsiEvaluateConditionW(session, condition) != _FALSE)


def _format(session: wintypes.DWORD, template: str) -> str:
    """Fill in its properties, and put it on one line."""
    msi, text = library("msi"), ctypes.create_unicode_buffer(TEXT_LENGTH)
    record = msi.MsiCreateRecord(0)
    msi.MsiRecordSetStringW(record, 0, template)
    msi.MsiFormatRecordW(session, record, text, ctypes.byref(wintypes.DWORD(len(text))))
    msi.MsiCloseHandle(record)
    return " ".join(text.value.split())
