"""Facts from an MSI package's tables."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pymsi

from ..errors import InputError
from .installer import Installer
from .technologies import MSI

Table = list[dict[str, Any]]

_NO_ELEVATION = 8
_PERMANENT = 16
_PROGRAM_FOLDERS = {"ProgramFilesFolder", "ProgramFiles64Folder", "LocalAppDataFolder"}
_USUAL_FOLDER_PROPERTIES = ("INSTALLDIR", "INSTALLFOLDER", "APPLICATIONFOLDER", "INSTALLLOCATION")


def read_msi(path: Path) -> Installer:
    try:
        with pymsi.Package(path) as package:
            properties = {row["Property"]: row["Value"] for row in _table(package, "Property")}
            directories, media = _table(package, "Directory"), _table(package, "Media")
            components = _table(package, "Component")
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
    technology = replace(MSI, folder=[f"{folder}={{path}}"] if folder else [])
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
