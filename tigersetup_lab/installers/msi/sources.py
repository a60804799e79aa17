"""The files that an MSI package expects beside it: cabinets, and files that are in none."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from ...errors import InputError
from .tables import Tables, long_name

# Bits of the summary's Word Count, and of a file's attributes.
_SHORT_NAMES, _COMPRESSED, _ADMINISTRATIVE = 1, 2, 4
_FILE_LOOSE, _FILE_COMPRESSED = 0x2000, 0x4000


def companions(path: Path, tables: Tables) -> dict[Path, str]:
    """Find each of them, without regard to case, and return the names that the package uses."""

    @cache
    def listing(folder: Path) -> Mapping[str, Path]:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        return {entry.name.lower(): entry for entry in entries} | {e.name: e for e in entries}

    def find(what: str, name: str) -> Path:
        found: Path | None = path.parent
        for part in name.split("\\"):
            found = found and (listing(found).get(part) or listing(found).get(part.lower()))
        if not (found and found.is_file()):
            raise InputError(f"{path} needs the {what} {name}. Put it beside the package.")
        return found

    # A cabinet whose name starts with # is inside the package.
    cabinets = [name for row in tables["Media"] if (name := row["Cabinet"]) and name[0] != "#"]
    return {find("cabinet", name): name for name in cabinets} | {
        find("file", name): name for name in _loose_files(tables)
    }


def _loose_files(tables: Tables) -> Iterator[str]:
    flags = tables.word_count
    compressed = flags & _COMPRESSED and not flags & _ADMINISTRATIVE
    homes = {row["Component"]: row["Directory_"] for row in tables["Component"]}

    def spelt(names: str) -> str:
        return names.partition("|")[0] if flags & _SHORT_NAMES else long_name(names)

    for row in tables["File"]:
        attributes = row["Attributes"] or 0
        packed = attributes & _FILE_COMPRESSED or (compressed and not attributes & _FILE_LOOSE)
        if packed and not flags & _ADMINISTRATIVE:
            continue
        # A compressed package keeps its loose files in no tree. A root's name is no folder.
        below_root = [] if compressed else tables.ancestry(homes[row["Component_"]])[-2::-1]
        # DefaultDir is the target's name, and after a colon the source's, if that differs.
        folders = (spelt(tables.directories[d]["DefaultDir"].split(":")[-1]) for d in below_root)
        yield "\\".join([*(name for name in folders if name != "."), spelt(row["FileName"])])
