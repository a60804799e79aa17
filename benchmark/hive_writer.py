"""Write a binary hive from generated keys, for the benchmark and the tests of its reader."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import xor
from typing import IO

Values = Mapping[str, tuple[int, bytes]]
"""By name, each value's type and data."""

_PAGE, _BIN_HEADER, _NONE = 4096, 32, 0xFFFFFFFF
_SEGMENT_BYTES, _LONGEST_LIST = 16344, 500


class HiveWriter:
    """Add the keys from the leaves up, and `finish` with the root. All cells share one bin."""

    def __init__(self, file: IO[bytes], lists: bytes = b"lh") -> None:
        self._file, self._lists, self._end = file, lists, _BIN_HEADER
        file.seek(_PAGE + _BIN_HEADER)
        self._security = self._cell(struct.pack("<2s2xIIII", b"sk", self._end, self._end, 1, 0))

    def key(self, name: str, values: Values, subkeys: Sequence[int] = (), written: int = 1) -> int:
        stored, narrow = _name(name)
        cells = [self._value(name, *value) for name, value in values.items()]
        listed = self._list(subkeys) if subkeys else _NONE
        valued = self._cell(_offsets(cells)) if cells else _NONE
        fields = (0x20 * narrow, written, len(subkeys), listed, _NONE, len(cells), valued)
        head = struct.pack(
            "<2sHq8xI4xIIIIII20xH2x", b"nk", *fields, self._security, _NONE, len(stored)
        )
        return self._cell(head + stored)

    def finish(self, root: int) -> None:
        free = -(self._end + 8) % _PAGE + 8
        size = self._end + free
        self._file.write(struct.pack("<i", free).ljust(free, b"\0"))
        header = struct.pack("<4sIIq7I", b"regf", 1, 1, 1, 1, 5, 0, 1, root, size, 1).ljust(
            508, b"\0"
        )
        checksum = reduce(xor, struct.unpack("<127I", header))
        self._file.seek(0)
        self._file.write((header + struct.pack("<I", checksum)).ljust(_PAGE, b"\0"))
        self._file.write(struct.pack("<4sII20x", b"hbin", 0, size))

    def _cell(self, content: bytes) -> int:
        offset, size = self._end, (len(content) + 11) // 8 * 8
        self._file.write(struct.pack("<i", -size) + content.ljust(size - 4, b"\0"))
        self._end += size
        return offset

    def _list(self, keys: Sequence[int]) -> int:
        if len(keys) > _LONGEST_LIST:
            starts = range(0, len(keys), _LONGEST_LIST)
            parts = [self._list(keys[start : start + _LONGEST_LIST]) for start in starts]
            return self._cell(struct.pack("<2sH", b"ri", len(parts)) + _offsets(parts))
        entries = keys if self._lists == b"li" else [field for key in keys for field in (key, 0)]
        return self._cell(struct.pack("<2sH", self._lists, len(keys)) + _offsets(entries))

    def _value(self, name: str, kind: int, data: bytes) -> int:
        stored, narrow = _name(name)
        size = len(data)
        if size <= 4:
            size, cell = size | 0x80000000, int.from_bytes(data, "little")
        elif size <= _SEGMENT_BYTES:
            cell = self._cell(data)
        else:
            starts = range(0, size, _SEGMENT_BYTES)
            # Windows makes each segment's cell a whole one.
            pieces = (data[at : at + _SEGMENT_BYTES].ljust(_SEGMENT_BYTES, b"\0") for at in starts)
            segments = self._cell(_offsets([self._cell(piece) for piece in pieces]))
            cell = self._cell(struct.pack("<2sHI", b"db", len(starts), segments))
        head = struct.pack("<2sHIIIH2x", b"vk", len(stored), size, cell, kind, narrow)
        return self._cell(head + stored)


def _name(name: str) -> tuple[bytes, bool]:
    narrow = max(name, default="") <= "\xff"
    return name.encode("latin-1" if narrow else "utf-16-le"), narrow


def _offsets(cells: Iterable[int]) -> bytes:
    return b"".join(cell.to_bytes(4, "little") for cell in cells)
