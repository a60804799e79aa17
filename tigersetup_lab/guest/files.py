"""Put files on the machine and read them back."""

import codecs
import os
from binascii import a2b_base64
from pathlib import Path
from typing import Any

from . import limits
from .backup import as_backup
from .context import HOME, Context, long_path
from .win32 import checked, kernel32

_GENERIC_READ = 0x80000000
_FILE_SHARE_READ = 1
_OPEN_EXISTING = 3
_STAGED = "staged.txt"


def stage(context: Context, *, source: str, destination: str) -> dict[str, Any]:
    target = context.path(destination)
    target.parent.mkdir(parents=True, exist_ok=True)
    checked(kernel32.CopyFileW(str(context.inbox / source), str(target), False))
    # A read-only original would make a read-only copy.
    target.chmod(0o666)
    if target.is_relative_to(HOME):
        with (context.work / _STAGED).open("a", encoding="utf-8") as noted:
            print(target, file=noted)
    return {"path": str(target)}


def staged(context: Context) -> list[str]:
    """Return the uploads in the lab's own folder, which are no part of a snapshot."""
    noted = context.work / _STAGED
    return noted.read_text(encoding="utf-8").splitlines() if noted.exists() else []


def flush(path: Path) -> None:
    """A later step may cut the power."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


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
    """A link is listed and not followed. A file that cannot be read has no hash."""
    # Here and below, because every import costs a Wine machine's start some milliseconds.
    from .snapshots import disk, tree

    root = context.path(path)
    top = str(root.resolve()).rstrip("\\")
    files: dict[str, dict[str, Any]] = {}
    folders: list[str] = []
    waiting = [top] if root.is_dir() else []
    with as_backup():
        while waiting:
            folder = waiting.pop()
            if (listing := disk.listing(folder)) is None and folder == top:
                raise PermissionError(f"{root} cannot be listed")
            for name, (kind, _, size, *_) in sorted((listing or {}).items()):
                below = f"{folder}\\{name}"
                if kind == tree.IS_FOLDER:
                    folders.append(below[len(top) + 1 :])
                    waiting.append(below)
                else:
                    digest = disk.digest(below) if hashes and kind == tree.IS_FILE else None
                    files[below[len(top) + 1 :]] = {"bytes": size, "sha256": digest}
            if len(files) + len(folders) > limits.FILES:
                raise ValueError(f"{root} holds more than {limits.FILES} files, the limit")
    return {"path": str(root), "exists": root.exists(), "files": files, "folders": folders}


def identify(context: Context, *, paths: list[str]) -> dict[str, Any]:
    from .snapshots import disk

    found = {}
    for asked in paths:
        path = Path(long_path(asked))
        content = "folder" if os.path.isdir(path) else None  # noqa: PTH112 - pathlib's may raise
        if os.path.isfile(path):  # noqa: PTH113
            content = disk.digest(str(path)) or "a file that cannot be read"
        found[asked] = {"path": str(path), "content": content}
    return {"found": found}


def sha256(path: Path) -> str:
    from .snapshots import disk

    return disk.sha256(os.path.abspath(path))  # noqa: PTH100 - it must lose any ".." too
