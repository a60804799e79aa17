"""One installer file and what can be known of it without running it."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from .technologies import Technology

ExecutionLevel = Literal["asInvoker", "highestAvailable", "requireAdministrator"]

_VERSION_IN_NAME = re.compile(
    r"(?:^|[-_ ]|(?<=[a-z+])\.)v?(\d+(?:\.\d+)+)(?![\d.]*\d)", re.IGNORECASE
)


@dataclass(frozen=True)
class Installer:
    path: Path
    technology: Technology
    name: str | None = None
    version: str | None = None
    """As the file states it: an MSI's ProductVersion, an executable's VERSIONINFO."""
    registration_key: str | None = None
    companions: tuple[Path, ...] = ()
    """Files that must lie beside it: external cabinets, Inno Setup's slices."""
    requires: str | None = None
    """A platform that it cannot start without: ``ARM64`` or ``the .NET Framework``."""
    spared_files: frozenset[str] = frozenset()
    """An MSI's files, by name in lower case, that Windows leaves alone once a user edits them."""
    execution_level: ExecutionLevel | None = None
    """The rights that an executable's manifest asks for; None if it asks for none."""

    @cached_property
    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def spares_edited(self, path: str) -> bool:
        return path.rpartition("\\")[2].lower() in self.spared_files

    @property
    def release_versions(self) -> list[str]:
        """The versions that it is offered as. The file's name is what a user goes by."""
        named = _VERSION_IN_NAME.findall(self.path.stem.replace("x86_64", ""))
        # A version resource that nobody filled in says 0.0.0.0.
        if named or not (self.version and self.version.strip("0., ")):
            return named
        # Its fourth field counts builds, which a product need not register.
        built = re.fullmatch(r"(\d+\.\d+\.\d+)\.0*[1-9]\d*", self.version)
        return [self.version, f"{built[1]}.0"] if built else [self.version]
