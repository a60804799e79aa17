"""Compare two saves of one hive, in any of the three forms that a save can have."""

import marshal
from collections.abc import Iterator
from mmap import ACCESS_READ, mmap
from pathlib import Path

from . import binary_hive, wine_hive
from .values import Difference, Values

WALKED = b"walk"
"""Starts the save of a hive that had to be read key by key."""
Walk = dict[str, bytes]
"""By key, its marshalled values."""


def compare(old_file: Path, new_file: Path) -> Iterator[Difference]:
    with (
        old_file.open("rb") as old_opened,
        new_file.open("rb") as new_opened,
        mmap(old_opened.fileno(), 0, access=ACCESS_READ) as old,
        mmap(new_opened.fileno(), 0, access=ACCESS_READ) as new,
    ):
        if old[:4] != new[:4]:
            raise ValueError(f"{new_file} is not saved in the form of {old_file}")
        if old[:4] == WALKED:
            yield from _compare_walks(marshal.loads(old[4:]), marshal.loads(new[4:]))
        elif old[:4] == wine_hive.SIGNATURE:
            yield from wine_hive.compare(wine_hive.WineHive(old[:]), wine_hive.WineHive(new[:]))
        else:
            yield from binary_hive.compare(binary_hive.BinaryHive(old), binary_hive.BinaryHive(new))


def _compare_walks(old: Walk, new: Walk) -> Iterator[Difference]:
    def values(walk: Walk, key: str) -> Values | None:
        return marshal.loads(walk[key]) if key in walk else None

    for key in sorted({key for key, _ in old.items() ^ new.items()}):
        if (before := values(old, key)) != (after := values(new, key)):
            yield key, before, after
