"""The tables of an MSI package that the lab reads."""

import warnings
from pathlib import Path
from typing import Any

# From Python 3.13 on, its import warns of an array type that it uses.
with warnings.catch_warnings(action="ignore"):
    import pymsi

Table = list[dict[str, Any]]

_NAMES = (
    "Component",
    "CustomAction",
    "Dialog",
    "Directory",
    "File",
    "InstallExecuteSequence",
    "Media",
    "Property",
    "RemoveFile",
    "Upgrade",
)


class Tables:
    def __init__(self, path: Path) -> None:
        # Given a path, pymsi leaves a damaged file open. When strict, it prints remarks on tables
        # that a package is free to leave out.
        # Its time grows with the square of the size: 0.3 s for 100 MB, and 5 s for 500 MB.
        with path.open("rb") as file, pymsi.Package(file, strict=False) as package:
            self._tables = {name: list(package.get(name) or []) for name in _NAMES}
            self.word_count: int = package.summary.word_count() or 0
            self.package_code: str = package.summary.uuid() or ""
            self.platform: str = package.summary.arch() or ""
        self.properties: dict[str, str] = {r["Property"]: r["Value"] for r in self["Property"]}
        self.directories = {row["Directory"]: row for row in self["Directory"]}

    def __getitem__(self, name: str) -> Table:
        return self._tables[name]

    def ancestry(self, directory: str) -> list[str]:
        """Return the directory and those above it, up to its root."""
        chain: dict[str, None] = {}
        while directory in self.directories and directory not in chain:
            chain[directory] = None
            directory = self.directories[directory]["Directory_Parent"]
        return [*chain]


def long_name(names: str) -> str:
    """A name may be written ``short|long``."""
    return names.rpartition("|")[2]
