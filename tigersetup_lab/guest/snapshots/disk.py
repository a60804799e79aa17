"""List folders and hash files, whatever their paths' length and their access lists."""

import ctypes
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes
from functools import cache
from string import ascii_uppercase

from .. import limits
from ..win32 import checked, kernel32, library
from .tree import IS_FILE, IS_FOLDER, IS_LINK, Listing

_READ, _LIST, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 0x1, 0x7, 3
_AS_BACKUP = 0x02000000
_WITH_IDS, _NO_MORE_FILES = 10, 18
# Next entry, write time, change time, size, attributes, name's length, reparse tag, id.
_ENTRY = struct.Struct("<I20xqqq8xIII28xQ")
_DIRECTORY, _REPARSE_POINT = 0x10, 0x400
_NAMES_ANOTHER, _APP_ALIAS = 0x20000000, 0x8000001B
_FIXED_DRIVE = 3


def fixed_drives() -> list[str]:
    """A drive letter that only stands for a folder is left out."""
    device = ctypes.create_unicode_buffer(1024)
    return [
        drive
        for drive in (f"{letter}:" for letter in ascii_uppercase)
        if kernel32.GetDriveTypeW(f"{drive}\\") == _FIXED_DRIVE
        and kernel32.QueryDosDeviceW(drive, device, len(device))
        and not device.value.startswith("\\??\\")
    ]


@contextmanager
def _opened(path: str, access: int) -> Iterator[wintypes.HANDLE]:
    """`path` is absolute and plain. With this prefix, it may be long or end in a dot."""
    long = f"\\\\?\\UNC{path[1:]}" if path.startswith("\\\\") else f"\\\\?\\{path}"
    opened = kernel32.CreateFileW(long, access, _SHARE_ALL, None, _OPEN_EXISTING, _AS_BACKUP, None)
    handle = wintypes.HANDLE(checked(opened))
    try:
        yield handle
    finally:
        kernel32.CloseHandle(handle)


@cache
def _buffer() -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(limits.MEBIBYTE)


def listing(folder: str) -> Listing | None:
    """Return what is in a folder: nothing if it is gone, and None if that is denied."""
    found: Listing = {}
    buffer = _buffer()
    try:
        with _opened(f"{folder}\\" if folder.endswith(":") else folder, _LIST) as handle:
            # Over a network, and in some filters, 64 KiB is the most that may be asked for.
            while kernel32.GetFileInformationByHandleEx(handle, _WITH_IDS, buffer, 65536):
                _add_entries(memoryview(buffer), found)
            # An empty drive has not even the entries "." and "..".
            if (error := ctypes.get_last_error()) != _NO_MORE_FILES:
                raise ctypes.WinError(error)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError:
        return None
    return found


def _add_entries(batch: memoryview, found: Listing) -> None:
    position, step = 0, 1
    while step:
        step, written, changed, size, flags, length, tag, id_ = _ENTRY.unpack_from(batch, position)
        start = position + _ENTRY.size
        name = str(batch[start : start + length], "utf-16-le", "surrogatepass")
        position += step
        # Other tags, such as that of a compressed file, leave it an ordinary one. Wine gives none.
        if flags & _REPARSE_POINT and (tag & _NAMES_ANOTHER or tag in (0, _APP_ALIAS)):
            found[name] = IS_LINK, id_, 0, changed, written
        elif not flags & _DIRECTORY:
            found[name] = IS_FILE, id_, size, changed, written
        elif name not in (".", ".."):
            found[name] = IS_FOLDER, id_, 0, 0, 0


@cache
def _algorithm() -> wintypes.HANDLE:
    algorithm = wintypes.HANDLE()
    _succeeded(
        library("bcrypt").BCryptOpenAlgorithmProvider(ctypes.byref(algorithm), "SHA256", None, 0)
    )
    return algorithm


def _succeeded(status: int) -> None:
    if status:
        raise RuntimeError(f"hashing failed with status {status & 0xFFFFFFFF:#x}")


def sha256(file: str) -> str:
    """Windows does the hashing, since this Python has only its slow built-in code for it."""
    bcrypt, buffer = library("bcrypt"), _buffer()
    state, size = wintypes.HANDLE(), wintypes.DWORD()
    with _opened(file, _READ) as handle:
        _succeeded(bcrypt.BCryptCreateHash(_algorithm(), ctypes.byref(state), None, 0, None, 0, 0))
        try:
            into = (buffer, len(buffer), ctypes.byref(size), None)
            while checked(kernel32.ReadFile(handle, *into)) and size.value:
                _succeeded(bcrypt.BCryptHashData(state, buffer, size, 0))
            _succeeded(bcrypt.BCryptFinishHash(state, buffer, 32, 0))
        finally:
            bcrypt.BCryptDestroyHash(state)
    return ctypes.string_at(buffer, 32).hex()


def digest(file: str) -> str | None:
    """Return a file's SHA-256, or None if it is locked, denied or gone."""
    with suppress(OSError):
        return sha256(file)
    return None


def volume_control(drive: str) -> Callable[[int, bytes], bytes]:
    def control(code: int, request: bytes) -> bytes:
        buffer, size = _buffer(), wintypes.DWORD()
        with _opened(drive, _READ) as volume:
            into = (buffer, len(buffer), ctypes.byref(size), None)
            checked(kernel32.DeviceIoControl(volume, code, request, len(request), *into))
        return ctypes.string_at(buffer, size.value)

    return control
