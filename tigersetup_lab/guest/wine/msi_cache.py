"""Amend the cached copies of MSI packages, so that Wine uninstalls them as Windows would.

Windows Installer remembers the folder that was chosen, and Wine's does not. And Wine's removes
every machine-wide variable that a package set, even one that the package marks as permanent.
"""

import re

from ..context import Context
from .msi_database import Database, editing, query, read_sequence, reading, set_property

UPGRADER = "UPGRADINGPRODUCTCODE"
# The signs before a variable's name: * for the machine, and no - for "remove at uninstall".
_PERMANENT = re.compile(r"[=+]*\*[=+]*[^-!=+]")

# Only the command line tells Wine's removal of an old version from a plain uninstall.
_NOTICE_UPGRADE = """
removal = "msiexec /qn /i " & Session.Property("ProductCode") & " REMOVE="
For Each process In GetObject("winmgmts:").ExecQuery("SELECT CommandLine FROM Win32_Process")
  If InStr(1, "" & process.CommandLine, removal, 1) = 1 Then
    Session.Property("UPGRADINGPRODUCTCODE") = "{00000000-0000-0000-0000-000000000000}"
  End If
Next
"""
_SCRIPT_THAT_MAY_FAIL = 38 + 64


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
        asks = any(UPGRADER in condition for condition in read_sequence(database).values())
        has_actions = bool(query(database, "SELECT `Action` FROM `CustomAction`"))
    watches = asks and has_actions
    permanent = [*filter(_PERMANENT.match, names)]
    if not (permanent or properties or watches):
        return
    with editing(package) as database:
        # A table must not become empty, so its rows go to a component that does not exist.
        for name in permanent:
            query(database, "UPDATE `Environment` SET `Component_` = ? WHERE `Name` = ?", "-", name)
        for name, value in properties.items():
            set_property(database, name, value)
        if watches:
            _notice_upgrades(database)


def _notice_upgrades(database: Database) -> None:
    """Cover an upgrade that a setup program starts, whose package the lab never sees."""
    query(
        database,
        "INSERT INTO `CustomAction` (`Action`, `Type`, `Target`) "
        f"VALUES ('LabNoticeUpgrade', {_SCRIPT_THAT_MAY_FAIL}, ?)",
        _NOTICE_UPGRADE,
    )
    query(
        database,
        "INSERT INTO `InstallExecuteSequence` (`Action`, `Sequence`, `Condition`) "
        "VALUES ('LabNoticeUpgrade', 1, ?)",
        f"REMOVE AND NOT {UPGRADER}",
    )
