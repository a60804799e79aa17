"""What a row can need: a capability of the lab, or a trait of the package."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .installers.package import Package


class Capability(StrEnum):
    """Something that only some labs offer. The value completes "the lab lacks ..."."""

    SNAPSHOT = "whole-machine snapshots"
    RESTORE = "a way back to the clean machine"
    PROFILE_NAME = "another profile name"
    INTERNET = "the Internet"
    STANDARD_USER = "a standard user"
    UAC = "UAC"
    POWER_CUT = "a power cut"
    FIREWALL = "the firewall"
    RUNTIMES = ".NET and WebView2 presence"
    LANGUAGE = "the display language"
    THEME = "the theme"
    WINGET = "WinGet"
    ACL = "ACLs"
    RESTART_MANAGER = "the Restart Manager"
    EXPLORER = "Explorer"
    TERMINAL_TEXT = "terminal text"
    POWERSHELL = "PowerShell"


class Support(StrEnum):
    REAL = "real"
    SIMULATED = "simulated"


class PackageTrait(StrEnum):
    """Something that only some packages have. The value completes "the package lacks ...".

    A suite of rows derives its own from this, and overrides `held_by`.
    """

    def held_by(self, package: "Package") -> bool:
        return self in package.traits

    @property
    def is_input(self) -> bool:
        """Whether it is a further file, which the user may simply have forgotten to name."""
        return self is Trait.PREVIOUS


class Trait(PackageTrait):
    PREVIOUS = "a previous version (--lab-previous)"
    MACHINE_SCOPE = "a per-machine install"
    USER_SCOPE = "a per-user install"
    FOLDER_CHOICE = "a switch that chooses the folder"
    RUNTIMES = "runtimes to acquire (dependencies in lab-matrix.json)"
    WIZARD = "a wizard that the lab can answer"
    TIGERSETUP = "a TigerSetup installer with its builder (--lab-builder)"


Need = Capability | PackageTrait
