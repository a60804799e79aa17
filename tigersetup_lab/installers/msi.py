"""Facts from an MSI package's tables."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pymsi

from ..errors import InputError
from .compound_file import open_package
from .installer import Installer
from .technologies import MSI, Sweep

Table = list[dict[str, Any]]

_NO_ELEVATION = 8
_PERMANENT = 16
_AT_INSTALL, _AT_UNINSTALL = 1, 2
_STANDARD_FOLDERS = {
    "AppDataFolder": "%APPDATA%",
    "CommonAppDataFolder": "%PROGRAMDATA%",
    "CommonFiles64Folder": r"%PROGRAMFILES%\Common Files",
    "CommonFilesFolder": r"%PROGRAMFILES(X86)%\Common Files",
    "LocalAppDataFolder": "%LOCALAPPDATA%",
    "ProgramFiles64Folder": "%PROGRAMFILES%",
    "ProgramFilesFolder": "%PROGRAMFILES(X86)%",
    "ProgramMenuFolder": r"*\Microsoft\Windows\Start Menu\Programs",
}
_PROGRAM_FOLDERS = {"ProgramFilesFolder", "ProgramFiles64Folder", "LocalAppDataFolder"}
_USUAL_FOLDER_PROPERTIES = ("INSTALLDIR", "INSTALLFOLDER", "APPLICATIONFOLDER", "INSTALLLOCATION")


def read_msi(path: Path) -> Installer:
    try:
        with open_package(path) as package:
            properties = {row["Property"]: row["Value"] for row in _table(package, "Property")}
            directories, media = _table(package, "Directory"), _table(package, "Media")
            components, removals = _table(package, "Component"), _table(package, "RemoveFile")
            spared = _spared_files(package, properties, components)
            unelevated = (package.summary.word_count() or 0) & _NO_ELEVATION
            platform = package.summary.arch() or ""
        product_code = properties["ProductCode"]
    except Exception as error:  # noqa: BLE001 - the reader has no error type of its own
        raise InputError(
            f"{path} is not an installer: it is a compound file, but no whole MSI package "
            f"({type(error).__name__}: {error}). Build or download it again."
        ) from None
    # A cabinet whose name starts with # is inside the package.
    cabinets = [path.with_name(c) for row in media if (c := row["Cabinet"]) and c[0] != "#"]
    if missing := next((cabinet for cabinet in cabinets if not cabinet.is_file()), None):
        raise InputError(f"{path} needs the cabinet {missing.name}. Put it beside the package.")
    folder = properties.get("WIXUI_INSTALLDIR") or _folder_property(directories, components)
    technology = replace(
        MSI,
        folder=[f"{folder}={{path}}"] if folder else [],
        sweeps=tuple(_sweeps(removals, components, directories, folder)),
    )
    # ALLUSERS is 1 in a per-machine package, 2 in a dual-purpose one, else unset.
    if (all_users := properties.get("ALLUSERS")) != "2":
        per_machine = all_users == "1" or (_has(directories, "ProgramFiles") and not unelevated)
        technology = replace(
            technology, scopes={"machine": MSI.scopes["machine"]} if per_machine else {"user": []}
        )
    return Installer(
        path,
        technology,
        name=properties.get("ProductName"),
        version=properties.get("ProductVersion"),
        registration_key=product_code,
        companions=tuple(cabinets),
        requires="ARM64" if platform.lower() == "arm64" else None,
        spared_files=spared,
    )


def _table(package: pymsi.Package, name: str) -> Table:
    return list(package.get(name) or [])


def _spared_files(
    package: pymsi.Package, properties: dict[str, str], components: Table
) -> frozenset[str]:
    """Windows keeps an edited file that has no version, unless an upgrade removes it first."""
    if "a" in properties.get("REINSTALLMODE", "").lower():
        return frozenset()
    order = {
        row["Action"]: row["Sequence"] or 0 for row in _table(package, "InstallExecuteSequence")
    }
    removes_first = 0 < order.get("RemoveExistingProducts", 0) < order.get("InstallFiles", 0)
    staying = {
        row["Component"]
        for row in components
        if row["Attributes"] & _PERMANENT or not removes_first
    }
    return frozenset(
        row["FileName"].rpartition("|")[2].lower()
        for row in _table(package, "File")
        if row["Component_"] in staying and not row["Version"]
    )


def _sweeps(
    removals: Table, components: Table, directories: Table, root: str | None
) -> Iterator[Sweep]:
    certain = {row["Component"]: row for row in components if not row["Condition"]}
    rows = {row["Directory"]: row for row in directories}
    bases = _STANDARD_FOLDERS | ({root: "%INSTALLROOT%"} if root else {})
    for row in removals:
        name, owner = (row["FileName"] or "").rpartition("|")[2], certain.get(row["Component_"])
        folder = _folder_pattern(row["DirProperty"], rows, bases)
        if {"*", "?"} & set(name) and owner and folder:
            mode, stays = row["InstallMode"], owner["Attributes"] & _PERMANENT
            yield Sweep(
                folder, name, bool(mode & _AT_INSTALL), bool(mode & _AT_UNINSTALL) and not stays
            )


def _folder_pattern(
    directory: str, rows: dict[str, dict[str, Any]], bases: dict[str, str]
) -> str | None:
    """Name a directory from the nearest of `bases` above it, if there is one."""
    chain: list[str] = []
    while directory not in bases:
        if directory not in rows or directory in chain:
            return None
        chain.insert(0, directory)
        directory = rows[directory]["Directory_Parent"]
    # DefaultDir is short|long for the target, and after a colon the same for the source.
    names = (rows[link]["DefaultDir"].partition(":")[0].rpartition("|")[2] for link in chain)
    return "\\".join([bases[directory], *(name for name in names if name != ".")])


def _has(directories: Table, prefix: str) -> bool:
    return any(row["Directory"].startswith(prefix) for row in directories)


def _folder_property(directories: Table, components: Table) -> str | None:
    """Return the public directory that moves the product: a usual name, else the outermost."""
    parents = {row["Directory"]: row["Directory_Parent"] for row in directories}
    if usual := next((name for name in _USUAL_FOLDER_PROPERTIES if name in parents), None):
        return usual
    for component in components:
        chain: list[str] = []
        directory = component["Directory_"]
        while directory and directory not in chain and directory not in _PROGRAM_FOLDERS:
            chain.append(directory)
            directory = parents.get(directory)
        public = [name for name in chain if name.isupper()]
        if directory in _PROGRAM_FOLDERS and public:
            return public[-1]
    return None
