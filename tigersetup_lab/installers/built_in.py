"""The technologies that come with the package, offered through the hooks of any plugin."""

from typing import TYPE_CHECKING

import pluggy

from ..option import Option

if TYPE_CHECKING:
    from .technology import Technology


@pluggy.HookimplMarker("pytest")(trylast=True)
def pytest_tigersetup_technologies() -> "list[Technology]":
    """The first that recognises a file has it, so these come after those of other plugins."""
    from .inno import INNO
    from .msi import MSI
    from .nsis import NSIS
    from .tigersetup.technology import STAND_IN, TIGERSETUP

    return [MSI, STAND_IN, NSIS, INNO, TIGERSETUP]


def pytest_tigersetup_options() -> list[Option]:
    text = "tiger-setup.exe, which says what a TigerSetup installer holds"
    return [Option("builder", "FILE", text, of_package=True)]
