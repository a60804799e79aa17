"""Well-known folders, by which a path has the same name on every machine."""

import re

from .base import Answers, Model, Probe
from .paths import inside

_PLACEHOLDER = re.compile(r"%([^%\s]+)%")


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
