"""Open an MSI package in a time that grows with its size, and not with the square of that."""

from pathlib import Path
from typing import Any

import pymsi
from olefile import OleFileIO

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
        return pymsi.Package(path)
    finally:
        OleFileIO.loadfat_sect = _load_sectors
