"""Edit the packages of a major upgrade while it runs, so that Wine does as Windows would.

Wine's Windows Installer differs in three ways:

- It does not tell the old package that an upgrade is removing it.
- It ignores REINSTALLMODE, and never overwrites a file of the same or a higher version.
- It looks at the files on disk after the old package is gone. Windows looks before, and leaves
  out a component whose key file has a higher version there.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..context import Context
from . import msi_cache
from .msi_database import editing, query, read_properties, read_sequence, reading, set_property

_HIGHEST_VERSION = "65535.65535.65535.65535"


class _File(NamedTuple):
    key: str
    component: str
    version: list[int]
    is_key_file: bool


@contextmanager
def as_on_windows(context: Context, package: str, given: dict[str, str]) -> Iterator[None]:
    """`given` holds the properties on the command line."""
    with reading(package) as database:
        properties = read_properties(database) | given
        families = {
            code.upper() for (code,) in query(database, "SELECT `UpgradeCode` FROM `Upgrade`")
        }
    product = properties.get("ProductCode", "")
    older = [old for old in sorted(msi_cache.packages(context)) if _is_of(old, families, product)]
    with ExitStack() as undo:
        for old in older:
            _name_upgrader(old, product)
            undo.callback(_name_upgrader, old, "")
        mode = properties.get("REINSTALLMODE", "omus").lower()
        if older and (edits := [*_file_edits(package, older, mode)]):
            original = shutil.copyfile(package, context.work / "unedited.msi")
            undo.callback(_put_back, str(original), package)
            with editing(package) as database:
                for edit in edits:
                    query(database, *edit)
        yield


def _is_of(package: str, families: set[str], other_than: str) -> bool:
    with reading(package) as database:
        properties = read_properties(database)
    related = properties.get("UpgradeCode", "").upper() in families
    return related and properties.get("ProductCode") != other_than


def _name_upgrader(package: str, product: str) -> None:
    # An upgrade that worked has deleted the old package.
    if Path(package).exists():
        with editing(package) as database:
            set_property(database, msi_cache.UPGRADER, product)


def _put_back(original: str, package: str) -> None:
    # An install that is left running holds its package open.
    with suppress(PermissionError):
        Path(original).replace(package)


def _file_edits(package: str, older: list[str], mode: str) -> Iterator[tuple[str, ...]]:
    installed = {identity: file for old in older for identity, file in _files(old).items()}
    with reading(package) as database:
        actions = [*read_sequence(database)]
    order = [a for a in actions if a in ("CostFinalize", "RemoveExistingProducts", "InstallFiles")]
    removed_between = order == ["CostFinalize", "RemoveExistingProducts", "InstallFiles"]
    for identity, file in _files(package).items():
        if not (old := installed.get(identity)) or old.version < file.version:
            continue
        lower = file.version < old.version
        # The modes: all files, those of a different version, those of an equal or older one.
        if "a" in mode or ("d" if lower else "e") in mode:
            yield "UPDATE `File` SET `Version` = ? WHERE `File` = ?", _HIGHEST_VERSION, file.key
        elif lower and file.is_key_file and removed_between:
            yield (
                "UPDATE `Component` SET `Condition` = ? WHERE `Component` = ?",
                "0",
                file.component,
            )


def _files(package: str) -> dict[tuple[str, str], _File]:
    """Return the files that have a version, by their component's GUID and their name."""
    with reading(package) as database:
        owners = query(database, "SELECT `Component`, `ComponentId`, `KeyPath` FROM `Component`")
        rows = query(database, "SELECT `File`, `Component_`, `FileName`, `Version` FROM `File`")
    components = {component: (guid, key_path) for component, guid, key_path in owners}
    files = {}
    for key, component, names, version in rows:
        guid, key_path = components.get(component, ("", ""))
        fields = version.split(".")
        if guid and all(map(str.isdecimal, fields)):
            numbers = [*map(int, fields), 0, 0, 0][:4]
            name = names.rpartition("|")[2].lower()
            files[guid, name] = _File(key, component, numbers, key == key_path)
    return files
