"""The ``regf`` files in which Windows saves a hive.

Both hives are mapped and walked side by side, so memory does not grow with the number of keys.
"""

import struct
from collections.abc import Iterator, Sequence
from mmap import mmap
from typing import Any

from .values import Difference, Values, from_bytes, printable, wide

SIGNATURE = b"regf"
# An offset counts from the end of the file's header, and a cell starts with its size.
_CELLS = 4096 + 4
_MINOR_VERSION_AND_ROOT = struct.Struct("<24xI8xI")
_FIRST_WITH_SEGMENTS, _FIRST_WITH_LAYERS = 4, 6
# Write time, number and list of subkeys, number and list of values.
_KEY = struct.Struct("<4xq8xI4xI4xII")
_KEY_NAME, _KEY_NAME_IS_NARROW = struct.Struct("<2sH68xH2x"), 0x20
_VALUE, _VALUE_NAME_IS_NARROW = struct.Struct("<2sHIIIH2x"), 0x1
_LIST = struct.Struct("<2sH")
_DATA_IN_OFFSET = 0x80000000
_SEGMENT_BYTES = 16344
_DEEPEST = 512


def is_whole(header: bytes) -> bool:
    """A container's hive is a layer, which holds only its difference from those below it."""
    return bool(_MINOR_VERSION_AND_ROOT.unpack_from(header)[0] < _FIRST_WITH_LAYERS)


class BinaryHive:
    """Its keys are named by their offsets, starting from `root`."""

    def __init__(self, data: bytes | mmap) -> None:
        if data[:4] != SIGNATURE:
            raise ValueError("the saved hive does not start with regf")
        self._data = data
        self._version, self.root = _MINOR_VERSION_AND_ROOT.unpack_from(data)

    def record(self, key: int) -> tuple[int, ...]:
        return _KEY.unpack_from(self._data, _CELLS + key)

    def subkeys(self, key: int) -> dict[str, int]:
        _, count, cell, _, _ = self.record(key)
        return {self._name(subkey): subkey for subkey in self._listed(cell)} if count else {}

    def values(self, key: int) -> Values:
        *_, count, cell = self.record(key)
        return dict(map(self._value, self._offsets(_CELLS + cell, count))) if count else {}

    def _offsets(self, position: int, count: int) -> Sequence[int]:
        return struct.unpack_from(f"<{count}I", self._data, position)

    def _listed(self, cell: int) -> Sequence[int]:
        kind, count = _LIST.unpack_from(self._data, _CELLS + cell)
        first = _CELLS + cell + _LIST.size
        if kind in (b"lf", b"lh"):
            # Each offset is followed by a hint at the name.
            return self._offsets(first, 2 * count)[::2]
        if kind == b"li":
            return self._offsets(first, count)
        if kind == b"ri":
            return [key for part in self._offsets(first, count) for key in self._listed(part)]
        raise ValueError(f"the saved hive has no list of keys at {cell:#x}")

    def _name(self, key: int) -> str:
        kind, flags, length = _KEY_NAME.unpack_from(self._data, _CELLS + key)
        if kind != b"nk":
            raise ValueError(f"the saved hive has no key at {key:#x}")
        return self._text(_CELLS + key + _KEY_NAME.size, length, flags & _KEY_NAME_IS_NARROW)

    def _text(self, position: int, length: int, narrow: int) -> str:
        stored = self._data[position : position + length]
        return stored.decode("latin-1") if narrow else printable(wide(stored))

    def _value(self, cell: int) -> tuple[str, dict[str, Any]]:
        mark, length, size, data, kind, flags = _VALUE.unpack_from(self._data, _CELLS + cell)
        if mark != b"vk":
            raise ValueError(f"the saved hive has no value at {cell:#x}")
        name = self._text(_CELLS + cell + _VALUE.size, length, flags & _VALUE_NAME_IS_NARROW)
        return name, from_bytes(kind, self._stored(data, size))

    def _stored(self, cell: int, size: int) -> bytes:
        if size & _DATA_IN_OFFSET:
            return cell.to_bytes(4, "little")[: size & ~_DATA_IN_OFFSET]
        start = _CELLS + cell
        if size <= _SEGMENT_BYTES or self._version < _FIRST_WITH_SEGMENTS:
            return self._data[start : start + size]
        count, listed = struct.unpack_from("<2xHI", self._data, start)
        segments = self._offsets(_CELLS + listed, count)
        return b"".join(self._stored(segment, _SEGMENT_BYTES) for segment in segments)[:size]


def compare(old: BinaryHive, new: BinaryHive) -> Iterator[Difference]:
    """Visit every key, since a change moves the write time of no key above it."""
    waiting: list[tuple[str, int | None, int | None]] = [("", old.root, new.root)]
    while waiting:
        path, was, now = waiting.pop()
        if path.count("\\") > _DEEPEST:
            raise ValueError(f"the saved hive's keys are nested more than {_DEEPEST} deep")
        # With its old place, write time and list of values, a key has its old values.
        if was is None or was != now or old.record(was) != new.record(was):
            before = None if was is None else old.values(was)
            after = None if now is None else new.values(now)
            if before != after:
                yield path[1:], before, after
        earlier = {} if was is None else old.subkeys(was)
        later = {} if now is None else new.subkeys(now)
        waiting += [(f"{path}\\{name}", earlier.pop(name, None), at) for name, at in later.items()]
        waiting += [(f"{path}\\{name}", at, None) for name, at in earlier.items()]
