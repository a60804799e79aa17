"""Carry out an installed MSI's two tables of permissions, which Wine ignores."""

import ctypes
from collections import defaultdict
from ctypes import wintypes
from pathlib import Path

from ..access import Entry
from ..context import Context
from ..win32 import library
from . import access_lists
from .access_lists import Own
from .msi_database import TEXT_LENGTH, query, read_sequence, reading
from .msi_replay import formatted, holds, replayed

_LOCKS = "SELECT `Table`, `LockObject`, `User`, `Permission` FROM `LockPermissions`"
_DESCRIPTORS = "SELECT `Table`, `LockObject`, `SDDLText`, `Condition` FROM `MsiLockPermissionsEx`"


def apply(context: Context, *, packages: list[str]) -> None:
    for package in packages:
        with reading(package) as database:
            locks, descriptors = query(database, _LOCKS), query(database, _DESCRIPTORS)
            actions = [*read_sequence(database)] if locks or descriptors else []
        if not actions:
            continue
        with replayed(package, {}, actions) as session, access_lists.editing() as lists:
            granted = defaultdict(list)
            for table, key, user, permission in locks:
                # WiX fills these in with the group's name in the language of Windows.
                user = user.replace("[WIX_ACCOUNT_USERS]", "Users")
                account = access_lists.account(formatted(session, user))
                granted[table, key].append(Entry(account, int(permission or 0) % 2**32))
            # This table's entries are all that the object then has.
            wanted = {target: Own(tuple(each), inherits=False) for target, each in granted.items()}
            for table, key, text, condition in descriptors:
                if holds(session, condition):
                    wanted[table, key] = access_lists.from_sddl(formatted(session, text))
            for (table, key), own in wanted.items():
                if (path := _place(session, table, key)).is_absolute() and path.exists():
                    lists.set(path.resolve(), own)


def _place(session: wintypes.DWORD, table: str, key: str) -> Path:
    text = ctypes.create_unicode_buffer(TEXT_LENGTH)
    if table == "CreateFolder":
        library("msi").MsiGetTargetPathW(
            session, key, text, ctypes.byref(wintypes.DWORD(len(text)))
        )
    return Path(formatted(session, f"[#{key}]") if table == "File" else text.value)
