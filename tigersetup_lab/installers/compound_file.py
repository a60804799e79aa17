"""Open an MSI package in a time that grows with its size, and not with the square of that."""

import warnings
from pathlib import Path
from typing import Any

from olefile import OleFileIO

# From Python 3.13 on, its import warns of an array type that it uses.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    import pymsi

_load_sectors = OleFileIO.loadfat_sect


def _load_sectors_apart(file: Any, sectors: object) -> object:
    """olefile 0.47 copies its whole table for each sector that it adds: 5 s for 500 MB."""
    loaded, file.fat = file.fat, file.fat[:0]
    last = _load_sectors(file, sectors)
    loaded.extend(file.fat)
    file.fat = loaded
    return last


def open_package(path: Path) -> pymsi.Package:
    # pymsi makes the reader itself, so it cannot be given a subclass.
    OleFileIO.loadfat_sect = _load_sectors_apart
    try:
        # When strict, it prints remarks on tables that a package is free to leave out.
        return pymsi.Package(path, strict=False)
    finally:
        OleFileIO.loadfat_sect = _load_sectors
