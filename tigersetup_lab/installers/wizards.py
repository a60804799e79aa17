"""How an installer's wizard is started."""

from ..evidence.wizard import StartWizard
from .package import Package, staged


def start_wizard(
    package: Package,
    *further: str,
    name: str = "wizard",
    language: str | None = None,
    elevated: bool = False,
) -> StartWizard:
    """Return the probe that stages the installer and opens its wizard."""
    technology = package.installer.technology
    arguments = [
        *(technology.wizard or ()),
        *technology.language_arguments(language),
        *further,
        *package.matrix.installer.arguments,
    ]
    return StartWizard.of(staged(package.installer, "new", arguments, name=name), elevated=elevated)
