"""Windows paths and registry keys, as text: the one way to split, compare and match them."""

import ntpath
import re
from collections.abc import Iterable
from functools import cache

# In quotes; a path up to its extension, spaces and all; or a first word such as ``cmd``.
_PROGRAM = re.compile(r'\s*(?:"([^"]*)"?|(\S*\\.*?\.(?:exe|com|bat|cmd))(?!\S)|(\S*))', re.I)


def split(path: str) -> tuple[str, str]:
    """Return the folder or key above, and the last name. In a key's name, ``/`` is a letter."""
    above, _, name = (path if path.startswith("HK") else path.replace("/", "\\")).rpartition("\\")
    return above, name


def parent(path: str) -> str:
    return split(path)[0]


def leaf(path: str) -> str:
    return split(path)[1]


def joined(*parts: str) -> str:
    """``joined("C:/App", "bin/../a")`` is ``C:\\App\\a``. An absolute part starts anew."""
    return ntpath.normpath(ntpath.join(*parts))


def common_parent(paths: Iterable[str]) -> str:
    return ntpath.commonpath([f"{path}\\" for path in paths])


def fold(path: str) -> str:
    """Return a spelling that is equal for equal paths: ``"C:/App/"`` gives ``c:\\app``."""
    return ntpath.normpath(path.strip().strip('"')).lower().rstrip("\\")


def inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return f"{path.lower()}\\".startswith(folder.lower().rstrip("\\") + "\\")


@cache
def wildcards(*patterns: str, below: bool = False) -> re.Pattern[str]:
    """Compile patterns in which ``*`` is any text and ``?`` one character, ignoring case."""
    either = "|".join(
        re.sub(r"(\\\*)+", ".*", re.escape(pattern)).replace(r"\?", ".") for pattern in patterns
    )
    tail = r"(?:\\.*)?" if below else ""
    return re.compile(f"(?:{either or '(?!)'}){tail}", re.IGNORECASE | re.DOTALL)


def split_command(command: str) -> tuple[str, str]:
    """Split a registered command after its program, which may be unquoted and hold spaces."""
    match = _PROGRAM.match(command)
    assert match
    return match[1] or match[2] or match[3] or "", command[match.end() :].strip()
