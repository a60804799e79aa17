"""Read a guest's disk from the host, never following a link that the guest may have planted."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import LabError
from ...guest import limits
from ...guest.context import HOME

_SKIPPED = r"C:\TigerWinLab"
# Of the lab's own folders only the installers' are walked: they stand for the user's downloads.
_ONLY = {str(HOME): ["stage"], rf"{HOME}\stage": ["new", "previous"]}
_DEPTH_LIMIT = 200

Entry = tuple[str, os.stat_result, int, str]
"""A Windows path and its status, with the open folder and the name that lead to it."""


@contextmanager
def _opened(name: str | Path, folder: int | None, flags: int = 0) -> Iterator[int]:
    # Non-blocking, in case it is a pipe.
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | flags, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def walk(prefix: Path) -> Iterator[Entry]:
    with _opened(prefix / "drive_c", None, os.O_DIRECTORY) as drive:
        for number, entry in enumerate(_walk(drive, "C:", 0)):
            if number >= limits.FILES:
                raise LabError(f"the machine holds more than {limits.FILES} files, the limit")
            yield entry


def _walk(folder: int, path: str, depth: int) -> Iterator[Entry]:
    if depth > _DEPTH_LIMIT:
        raise LabError(f"folders are nested more than {_DEPTH_LIMIT} deep, the limit")
    for name in _ONLY.get(path) or os.listdir(folder):
        shown = name if name.isascii() else name.encode(errors="backslashreplace").decode()
        below = f"{path}\\{shown}"
        if below == _SKIPPED:
            continue
        try:
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            yield below, status, folder, name
            if stat.S_ISDIR(status.st_mode):
                with _opened(name, folder, os.O_DIRECTORY) as inner:
                    yield from _walk(inner, below, depth + 1)
        except FileNotFoundError:
            continue  # A service that is still running has removed it.


def sha256(entry: Entry) -> str | None:
    """Return a file's hash, or None if it has just been removed."""
    _, status, folder, name = entry
    if not stat.S_ISREG(status.st_mode):
        return "link or device"
    digest = hashlib.sha256()
    try:
        with _opened(name, folder) as file:
            while chunk := os.read(file, min(status.st_size + 1, limits.MEBIBYTE)):
                digest.update(chunk)
    except FileNotFoundError:
        return None
    return digest.hexdigest()


def read(prefix: Path, path: str) -> bytes:
    """Return the content of a file that the agent wrote."""

    def descend(folder: int, names: list[str]) -> bytes:
        with _opened(names[0], folder) as opened:
            if len(names) > 1:
                return descend(opened, names[1:])
            if (size := os.fstat(opened).st_size) > limits.ANSWER_BYTES:
                raise LabError(f"{path} is larger than {limits.ANSWER_BYTES} bytes, the limit")
            return os.read(opened, size)

    with _opened(prefix / "drive_c", None, os.O_DIRECTORY) as drive:
        return descend(drive, path.split("\\")[1:])
