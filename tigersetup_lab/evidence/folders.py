"""Windows paths: comparing them, and naming them the same way on every machine."""

import ntpath
import re

from .base import Answers, Model, Probe

_PLACEHOLDER = re.compile(r"%([^%\s]+)%")


def fold(path: str) -> str:
    """Return a spelling that is equal for equal paths: ``"C:/App/"`` gives ``c:\\app``."""
    return ntpath.normpath(path.strip().strip('"')).lower().rstrip("\\")


def inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Works for registry keys too."""
    return f"{path.lower()}\\".startswith(folder.lower().rstrip("\\") + "\\")


class Folders(Model):
    paths: dict[str, str]
    """By placeholder name in upper case: ``APPDATA``, ``PROGRAMFILES``."""

    def with_root(self, root: str | None) -> "Folders":
        """Add ``%INSTALLROOT%``."""
        return Folders(paths={**self.paths, "INSTALLROOT": root}) if root else self

    def expand(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda name: self.paths.get(name[1].upper(), name[0]), text)

    def portable(self, path: str) -> str:
        """Return the path from its nearest placeholder: ``%APPDATA%\\App\\settings.ini``."""
        above = [(len(at), name) for name, at in self.paths.items() if inside(path, at)]
        length, name = max(above, default=(0, ""))
        return f"%{name}%{path[length:]}" if name else path


class ReadFolders(Probe, Answers[Folders]):
    """Ask where the profile, Program Files and the other well-known folders are."""

    kind = "machine.folders"
