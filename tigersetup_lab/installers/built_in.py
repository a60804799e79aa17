"""The technologies that come with the package, offered through the hooks of any plugin."""

from typing import TYPE_CHECKING

import pluggy

from ..option import Option

if TYPE_CHECKING:
    from .technology import Technology


@pluggy.HookimplMarker("pytest")(trylast=True)
def pytest_tigersetup_technologies() -> "list[Technology]":
    """The first that recognises a file has it, so these come after those of other plugins."""
    from .advanced_installer import ADVANCED_INSTALLER
    from .burn import BURN
    from .inno import INNO
    from .installshield import INSTALLSHIELD
    from .msi import MSI
    from .msix import MSIX
    from .nsis import NSIS
    from .squirrel import SQUIRREL
    from .tigersetup.technology import STAND_IN, TIGERSETUP
    from .velopack import VELOPACK

    return [
        MSI,
        STAND_IN,
        NSIS,
        BURN,
        INNO,
        SQUIRREL,
        VELOPACK,
        INSTALLSHIELD,
        ADVANCED_INSTALLER,
        MSIX,
        TIGERSETUP,
    ]


def pytest_tigersetup_options() -> list[Option]:
    text = "tiger-setup.exe, which says what a TigerSetup installer holds"
    return [Option("builder", "FILE", text, of_package=True)]
