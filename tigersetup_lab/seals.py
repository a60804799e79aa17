"""Tell whether a folder of the cache is still as it was built.

The seal beside it holds two digests. That of its files' sizes and times is compared on each use,
in milliseconds. That of their contents decides when the first differs, as it does after a CI
service has restored the cache from an archive.
"""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def seal(draft: Path, folder: Path) -> None:
    """Record what `folder` must hold once `draft` has been given its name."""
    _write(folder, fingerprint(draft), _contents(draft))


def fingerprint(folder: Path) -> str:
    """Return a digest that any change below `folder` alters: no program can set a ctime back."""
    digest = hashlib.sha256()
    for name, entry in _entries(folder):
        status = entry.stat(follow_symlinks=False)
        facts = name, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        digest.update(ascii(facts).encode())
    return digest.hexdigest()


def identity(folder: Path) -> str:
    """Return the digest of an entry's contents, as they were built."""
    return _read(folder)[1]


def is_sound(folder: Path) -> bool:
    try:
        sealed, contents = _read(folder)
        present = fingerprint(folder)
        if present != sealed:
            if _contents(folder) != contents:
                return False
            # A cache that is only readable is still sound; the next run reads it all again.
            with suppress(OSError):
                _write(folder, present, contents)
    except (OSError, ValueError):
        return False
    return True


def _contents(folder: Path) -> str:
    digest = hashlib.sha256()
    for name, entry in _entries(folder):
        mode, content = entry.stat(follow_symlinks=False).st_mode, ""
        if stat.S_ISLNK(mode):
            content = str(Path(entry).readlink())
        elif stat.S_ISREG(mode):
            with Path(entry).open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        # Of the permissions only this one shows on a machine, as the read-only attribute.
        digest.update(ascii((name, stat.S_IFMT(mode), mode & stat.S_IWUSR, content)).encode())
    return digest.hexdigest()


def _entries(folder: Path | str, above: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield above + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path, f"{above}{entry.name}/")


def _read(folder: Path) -> tuple[str, str]:
    sealed, contents = Path(f"{folder}.seal").read_text(encoding="ascii").split()
    return sealed, contents


def _write(folder: Path, present: str, contents: str) -> None:
    draft = Path(f"{folder}.seal.{os.urandom(4).hex()}")
    draft.write_text(f"{present} {contents}\n", encoding="ascii")
    draft.replace(Path(f"{folder}.seal"))
