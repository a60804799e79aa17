"""Files that an installer removes by a wildcard."""

from dataclasses import dataclass

from ..evidence.folders import Folders
from ..evidence.paths import split, wildcards


@dataclass(frozen=True)
class Sweep:
    """A row of an MSI's RemoveFile table with a wildcard: Windows obeys it, and Wine does not."""

    folder: str
    name: str
    at_install: bool
    at_uninstall: bool

    def takes(self, path: str, folders: Folders) -> bool:
        folder, name = split(path)
        return bool(
            wildcards(self.name.replace("*.*", "*")).fullmatch(name)
            and wildcards(folders.expand(self.folder)).fullmatch(folder)
        )
