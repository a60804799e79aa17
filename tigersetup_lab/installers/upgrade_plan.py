"""How an MSI package says that it upgrades, for the faults that only its tables show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Removal = Literal["before costing", "first", "last", "never"]


@dataclass(frozen=True)
class PackedFile:
    path: str
    version: str | None
    size: int
    component: str
    is_key: bool
    """Whether its version decides for its whole component."""


@dataclass(frozen=True)
class UpgradePlan:
    files: Mapping[str, PackedFile]
    """By their whole path in lower case, since the install root may differ between versions."""
    package_code: str
    upgrade_code: str
    replaces: frozenset[str]
    """The upgrade codes of the products that it removes."""
    reinstall_mode: str
    removes_old: Removal
    """When the old version goes: before or after this one's files are installed. Which of them
    will be is decided earlier, in costing."""

    def removes(self, old: "UpgradePlan") -> Removal:
        return self.removes_old if old.upgrade_code in self.replaces else "never"
