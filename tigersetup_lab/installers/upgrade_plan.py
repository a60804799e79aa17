"""How an MSI package says that it upgrades, for the faults that only its tables show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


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
    """By path in lower case."""
    package_code: str
    upgrade_code: str | None
    reinstall_mode: str
    removes_old: Literal["before costing", "first", "last", "never"]
    """When the old version goes: before or after this one's files are installed. Which of them
    will be is decided earlier, in costing."""
