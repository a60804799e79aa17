"""The privilege with which an administrator may read whatever an access list denies."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from .win32 import ntdll

_BACKUP_PRIVILEGE = 17


@contextmanager
def as_backup() -> Iterator[None]:
    """Hold it for a while only, so that no program that the agent starts inherits it."""
    was = ctypes.c_bool()
    ntdll.RtlAdjustPrivilege(_BACKUP_PRIVILEGE, True, False, ctypes.byref(was))
    try:
        yield
    finally:
        ntdll.RtlAdjustPrivilege(_BACKUP_PRIVILEGE, was.value, False, ctypes.byref(was))
