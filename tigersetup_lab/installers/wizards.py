"""How each technology's wizard is started, and what its pages are known by."""

import re
from dataclasses import dataclass
from typing import Literal

from ..evidence.registry import Scope
from ..evidence.wizard import StartWizard
from .package import Package, staged
from .technologies import TIGERSETUP

# TigerSetup's controls.
NEXT, ME_ONLY, ALL_USERS, ACCEPT, FINISHED, LAUNCH = "#101", "#111", "#112", "#122", "#170", "#171"
SCOPE_CHOICE: dict[Scope, str] = {"user": ME_ONLY, "machine": ALL_USERS}
QUESTION_CLASS = "TigerSetupQuestion"


@dataclass(frozen=True)
class Wording:
    """Patterns for titles and labels. ``{name}`` is the product."""

    install_title: str
    uninstall_title: str
    advance: tuple[str, ...]
    accept: str
    launch: str
    all_users: str = ""
    path: str = ""

    def title(self, name: str, verb: Literal["install", "uninstall"] = "install") -> str:
        pattern = self.install_title if verb == "install" else self.uninstall_title
        return pattern.replace("{name}", re.escape(name))


_TIGERSETUP = {
    "en-US": Wording(
        "^{name} Setup",
        "^{name} Uninstall",
        ("Next", "Install", "Finish", "Yes", "OK"),
        accept="^I accept",
        launch="^Launch",
        all_users="^Install for all users",
        path="^Add .* to PATH",
    ),
    "pl-PL": Wording(
        "^Instalator — {name}",
        "^Dezinstalator — {name}",
        ("Dalej", "Zainstaluj", "Zakończ", "Tak", "OK"),
        accept="^Akceptuję",
        launch="^Uruchom",
        all_users="^Instaluj dla wszystkich",
        path="^Dodaj .* do zmiennej PATH",
    ),
}
_NSIS_AND_INNO = Wording(
    "Setup|Install",
    "Uninstall",
    ("Next( >)?", "I Agree", "Install", "Uninstall", "Finish", "Close", "Yes", "OK"),
    accept="^I accept",
    launch="^Run ",
)


def is_tigersetup(package: Package) -> bool:
    return package.installer.technology.kind == TIGERSETUP.kind


def wording(package: Package, language: str) -> Wording | None:
    """Return None where the lab does not know the wizard's words in that language."""
    if is_tigersetup(package):
        return _TIGERSETUP.get(language)
    return _NSIS_AND_INNO if language == "en-US" else None


def language_arguments(package: Package, language: str | None) -> list[str]:
    """Other wizards follow the display language, if they speak it."""
    return ["--lang", language] if language and is_tigersetup(package) else []


def start_wizard(
    package: Package,
    *further: str,
    name: str = "wizard",
    language: str | None = None,
    elevated: bool = False,
) -> StartWizard:
    """Return the probe that stages the installer and opens its wizard."""
    arguments = [
        *(package.installer.technology.wizard or ()),
        *language_arguments(package, language),
        *further,
        *package.matrix.installer.arguments,
    ]
    return StartWizard.of(staged(package.installer, "new", arguments, name=name), elevated=elevated)
