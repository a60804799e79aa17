"""Put files on the machine and read them back."""

import codecs
import os
from binascii import a2b_base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import limits
from .context import Context
from .win32 import checked, kernel32

_GENERIC_READ = 0x80000000
_FILE_SHARE_READ = 1
_OPEN_EXISTING = 3


def stage(context: Context, *, source: str, destination: str) -> dict[str, Any]:
    target = context.path(destination)
    target.parent.mkdir(parents=True, exist_ok=True)
    checked(kernel32.CopyFileW(str(context.inbox / source), str(target), False))
    # A read-only original would make a read-only copy.
    target.chmod(0o666)
    return {"path": str(target)}


def write(context: Context, *, path: str, text: str, append: bool) -> dict[str, Any]:
    target = context.path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab" if append else "wb") as file:
        file.write(text.encode())
    return {"path": str(target)}


def write_bytes(
    context: Context, *, path: str, content: str, append: bool = False
) -> dict[str, Any]:
    target = context.path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab" if append else "wb") as file:
        file.write(a2b_base64(content))
    return {"path": str(target)}


def remove(context: Context, *, path: str, missing_ok: bool = False) -> dict[str, Any]:
    context.path(path).unlink(missing_ok)
    return {"path": context.expand(path)}


def hold_open(context: Context, *, path: str) -> dict[str, Any]:
    """Keep the file open as a running program keeps its own: others may only read it."""
    target = context.expand(path)
    context.kept[target] = checked(
        kernel32.CreateFileW(target, _GENERIC_READ, _FILE_SHARE_READ, None, _OPEN_EXISTING, 0, None)
    )
    return {"path": target}


def read(context: Context, *, path: str, lines: int | None) -> dict[str, Any]:
    """Return a text file's last lines; the file itself, or its end, becomes an artifact."""
    target = context.path(path)
    if not target.is_file():
        return {"path": str(target), "exists": False}
    with target.open("rb") as file:
        wide = file.read(2) == codecs.BOM_UTF16_LE
        # An even offset, for UTF-16.
        left_out = file.seek(max(0, target.stat().st_size - limits.TEXT_BYTES) // 2 * 2)
        content = context.artifacts[target.name] = file.read(limits.TEXT_BYTES + 1)
    text = content.decode("utf-16-le" if wide else "utf-8", errors="replace").removeprefix("\ufeff")
    found = text.splitlines()
    first = max(0, len(found) - lines) if lines else 0
    return {
        "path": str(target),
        "exists": True,
        "lines": found[first:],
        "left_out_bytes": left_out,
        "left_out_lines": first,
        "sha256": sha256(target),
    }


def inventory(context: Context, *, path: str, hashes: bool) -> dict[str, Any]:
    root = context.path(path)
    files, folders = {}, []
    if root.is_dir():
        for number, entry in enumerate(walk(str(root))):
            if number >= limits.FILES:
                raise ValueError(f"{root} holds more than {limits.FILES} files, the limit")
            name = entry.path[len(str(root)) :].lstrip("\\")
            if entry.is_dir():
                folders.append(name)
            else:
                digest = sha256(Path(entry.path)) if hashes else None
                files[name] = {"bytes": entry.stat().st_size, "sha256": digest}
    return {"path": str(root), "exists": root.exists(), "files": files, "folders": folders}


def identify(context: Context, *, paths: list[str]) -> dict[str, Any]:
    found = {}
    for asked in paths:
        path = Path(asked).resolve() if "~" in asked else Path(asked)
        content = "folder" if path.is_dir() else sha256(path) if path.is_file() else None
        found[asked] = {"path": str(path), "content": content}
    return {"found": found}


def walk(folder: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path)


def sha256(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
