"""One installer file and what can be known of it without running it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from ..evidence.base import Upload
from ..evidence.paths import leaf
from .file_names import windows_name
from .releases import release_versions
from .technology import Technology
from .upgrade_plan import UpgradePlan

ExecutionLevel = Literal["asInvoker", "highestAvailable", "requireAdministrator"]


@dataclass(frozen=True)
class Installer:
    path: Path
    technology: Technology
    name: str | None = None
    version: str | None = None
    """As the file states it: an MSI's ProductVersion, an executable's VERSIONINFO."""
    registration_key: str | None = None
    companions: Mapping[Path, str] = field(default_factory=dict)
    """Cabinets, loose files and Inno Setup's slices, each with its Windows path from this file."""
    requires: str | None = None
    """A platform that it cannot start without: ``ARM64`` or ``the .NET Framework``."""
    spared_files: frozenset[str] = frozenset()
    """An MSI's files, by name in lower case, that Windows leaves alone once a user edits them."""
    execution_level: ExecutionLevel | None = None
    """The rights that its manifest or an MSI's summary asks for; None if the file does not tell."""
    may_elevate_itself: bool | None = False
    """Whether it knows how to ask for more rights while it runs; None if that cannot be read."""
    states_version: bool = True
    """False for an executable with no version resource."""
    imports: Sequence[str] = ()
    """The libraries that an executable cannot start without."""
    upgrade_plan: UpgradePlan | None = None
    hidden_properties: Mapping[str, str] = field(default_factory=dict)
    """The properties that an MSI keeps out of its log, each with its default value or ``""``."""

    @cached_property
    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def spares_edited(self, path: str) -> bool:
        return leaf(path).lower() in self.spared_files

    @property
    def release_versions(self) -> list[str]:
        """The versions that it is offered as."""
        return release_versions(self.path.stem, self.name, self.version)

    def uploads(self, folder: str) -> tuple[Upload, ...]:
        """Return what puts it, and then its companions, into that folder of a machine."""
        name, suffix = windows_name(self.path.name), self.technology.suffix
        names = {self.path: name if name.lower().endswith(suffix) else name + suffix}
        names.update(self.companions)
        return tuple(Upload(path, f"{folder}\\{name}") for path, name in names.items())
