"""Facts from an MSI package's tables."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...evidence.registry import Scope
from ..installer import Installer
from ..sweeps import Sweep
from ..technology import Technology
from .sources import companions
from .tables import Tables, long_name
from .upgrade_facts import upgrade_plan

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
_PROFILE_FOLDERS = {"AppDataFolder", "LocalAppDataFolder", "PersonalFolder"}
_WINDOWS_FOLDER = re.compile(
    r"(?:AdminTools|(?:Common|Local)?AppData|(?:Common|Program)Files(?:64)?|Desktop|Favorites|Fonts"
    r"|MyPictures|Personal|(?:Program|Start)Menu|SendTo|Startup|System(?:16|64)?|Temp|Template"
    r"|Windows)Folder|WindowsVolume"
)
_USUAL_FOLDER_PROPERTIES = (
    "INSTALLDIR",
    "INSTALLFOLDER",
    "APPLICATIONFOLDER",
    "INSTALLLOCATION",
    "APPDIR",
)
_ACTION_KIND, _SETS_DIRECTORY, _SETS_PROPERTY = 0x3F, 35, 51


def read_msi(path: Path, msi: Technology) -> Installer:
    try:
        return _installer(path, Tables(path), msi)
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001 - the reader has no error type of its own
        raise InputError(
            f"{path} is not an installer: it is a compound file, but no whole MSI package "
            f"({type(error).__name__}: {error}). Build or download it again."
        ) from None


def _installer(path: Path, tables: Tables, msi: Technology) -> Installer:
    properties = tables.properties
    folder = properties.get("WIXUI_INSTALLDIR") or _folder_property(tables)
    technology = replace(
        msi,
        folder=[f"{folder}={{path}}"] if folder else [],
        scopes=_scopes(tables, msi),
        wizard=[] if tables["Dialog"] else None,
        sweeps=tuple(_sweeps(tables, folder)),
    )
    unelevated = tables.word_count & _NO_ELEVATION
    hidden = filter(None, map(str.strip, properties.get("MsiHiddenProperties", "").split(";")))
    return Installer(
        path,
        technology,
        name=properties.get("ProductName"),
        version=properties.get("ProductVersion"),
        registration_key=properties["ProductCode"],
        companions=companions(path, tables),
        requires="ARM64" if tables.platform.lower() == "arm64" else None,
        spared_files=_spared_files(tables),
        execution_level="asInvoker" if unelevated else "requireAdministrator",
        upgrade_plan=upgrade_plan(tables, folder),
        hidden_properties={name: properties.get(name) or "" for name in hidden},
    )


def _scopes(tables: Tables, msi: Technology) -> Mapping[Scope, Sequence[str]]:
    """ALLUSERS is 1 in a per-machine package and 2 in a dual-purpose one.

    Many that need an administrator leave it unset too, so that alone offers no per-user install.
    """
    all_users = tables.properties.get("ALLUSERS")
    if all_users == "2":
        return msi.scopes
    computed = _computed_directories(tables)
    homes = [computed.get(chain[-1], {chain[-1]}) for chain in _places_of_files(tables)]
    in_profile = all(home & _PROFILE_FOLDERS for home in homes)
    if all_users != "1" and (tables.word_count & _NO_ELEVATION or in_profile):
        return {"user": []}
    return {"machine": msi.scopes["machine"]}


def _spared_files(tables: Tables) -> frozenset[str]:
    """Windows keeps an edited file that has no version, unless an upgrade removes it first."""
    if "a" in tables.properties.get("REINSTALLMODE", "").lower():
        return frozenset()
    order = {row["Action"]: row["Sequence"] or 0 for row in tables["InstallExecuteSequence"]}
    removes_first = 0 < order.get("RemoveExistingProducts", 0) < order.get("InstallFiles", 0)
    staying = {
        row["Component"]
        for row in tables["Component"]
        if row["Attributes"] & _PERMANENT or not removes_first
    }
    return frozenset(
        long_name(row["FileName"]).lower()
        for row in tables["File"]
        if row["Component_"] in staying and not row["Version"]
    )


def _sweeps(tables: Tables, root: str | None) -> Iterator[Sweep]:
    certain = {row["Component"]: row for row in tables["Component"] if not row["Condition"]}
    bases = _STANDARD_FOLDERS | ({root: "%INSTALLROOT%"} if root else {})
    for row in tables["RemoveFile"]:
        name, owner = long_name(row["FileName"] or ""), certain.get(row["Component_"])
        folder = _folder_pattern(tables, row["DirProperty"], bases)
        if {"*", "?"} & set(name) and owner and folder:
            mode, stays = row["InstallMode"], owner["Attributes"] & _PERMANENT
            yield Sweep(
                folder, name, bool(mode & _AT_INSTALL), bool(mode & _AT_UNINSTALL) and not stays
            )


def _folder_pattern(tables: Tables, directory: str, bases: dict[str, str]) -> str | None:
    """Name a directory from the nearest of `bases` above it, if there is one."""
    names: list[str] = []
    if directory in bases:
        return bases[directory]
    for link in _place(tables, directory):
        if link in bases:
            return "\\".join([bases[link], *(name for name in reversed(names) if name != ".")])
        # DefaultDir is the target's name, and after a colon the source's.
        names.append(long_name(tables.directories[link]["DefaultDir"].partition(":")[0]))
    return None


def _folder_property(tables: Tables) -> str | None:
    """Return the public directory that moves the product: a usual name, else the outermost."""
    if usual := next((n for n in _USUAL_FOLDER_PROPERTIES if n in tables.directories), None):
        return usual
    places = _places_of_files(tables)
    for *below, top in places:
        if top in _PROGRAM_FOLDERS and (public := [name for name in below if name.isupper()]):
            return public[-1]
    # Visual Studio's TARGETDIR hangs below nothing: an action gives it its default.
    computed = _computed_directories(tables)
    return next((top for *_, top in places if top in computed and top.isupper()), None)


def _places_of_files(tables: Tables) -> list[list[str]]:
    """Return the `_place` of each directory with a file, up to one that an action sets."""
    filled, computed = {row["Component_"] for row in tables["File"]}, _computed_directories(tables)
    used = {row["Directory_"]: None for row in tables["Component"] if row["Component"] in filled}
    chains = (_place(tables, directory) for directory in used)
    return [chain if _is_windows_own(chain[-1]) else _up_to(chain, computed) for chain in chains]


def _place(tables: Tables, directory: str) -> list[str]:
    """Return the directory and those above it, up to one of Windows' own folders or its root."""
    chain = tables.ancestry(directory) or [directory]
    return _up_to(chain, [*filter(_is_windows_own, chain)])


def _up_to(chain: list[str], ends: Container[str]) -> list[str]:
    return next((chain[:count] for count, link in enumerate(chain, 1) if link in ends), chain)


def _is_windows_own(directory: str) -> bool:
    return bool(_WINDOWS_FOLDER.fullmatch(directory))


def _computed_directories(tables: Tables) -> dict[str, set[str]]:
    """Return the directories that an action sets, with the properties that it makes them of."""
    computed: dict[str, set[str]] = {}
    for row in tables["CustomAction"]:
        sets = row["Type"] & _ACTION_KIND in (_SETS_DIRECTORY, _SETS_PROPERTY)
        if sets and row["Source"] in tables.directories and not _is_windows_own(row["Source"]):
            parts = re.findall(r"\[(\w+)\]", row["Target"] or "")
            computed.setdefault(row["Source"], set()).update(parts)
    return computed
