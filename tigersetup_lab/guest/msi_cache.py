"""Amend the cached copies of MSI packages, so that Wine uninstalls them as Windows would.

Windows Installer remembers the folder that was chosen, and Wine's does not. And Wine's removes
every machine-wide variable that a package set, even one that the package marks as permanent.
"""

import re

from .context import Context
from .msi_database import editing, query, reading, set_property

# The signs before a variable's name: * for the machine, and no - for "remove at uninstall".
_PERMANENT = re.compile(r"[=+]*\*[=+]*[^-!=+]")


def packages(context: Context) -> set[str]:
    return {str(path) for path in context.path(r"%SystemRoot%\Installer").glob("*.msi")}


def amend(context: Context, *, properties: dict[str, str]) -> list[str]:
    """Amend each package that is new since the last call, and return their paths."""
    cached = packages(context)
    new = sorted(cached - context.kept.get(__name__, set()))
    context.kept[__name__] = cached
    for package in new:
        _amend(package, properties)
    return new


def _amend(package: str, properties: dict[str, str]) -> None:
    with reading(package) as database:
        names = [name for (name,) in query(database, "SELECT `Name` FROM `Environment`")]
    permanent = [*filter(_PERMANENT.match, names)]
    if not permanent and not properties:
        return
    with editing(package) as database:
        # A table must not become empty, so its rows go to a component that does not exist.
        for name in permanent:
            query(database, "UPDATE `Environment` SET `Component_` = ? WHERE `Name` = ?", "-", name)
        for name, value in properties.items():
            set_property(database, name, value)
