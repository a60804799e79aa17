"""The parts of a Windows program or library that say what it needs and who signed it."""

import hashlib
import mmap
import struct
from collections.abc import Iterator

_EXPORTS, _IMPORTS, _RESOURCES, _SIGNATURE, _DELAYED = 0, 1, 2, 4, 13
_IS_LIBRARY, _WIDE, _VERSION_RESOURCE = 0x2000, 0x20B, 16
# An ordinal has 16 bits, and no real table is longer.
_MOST_ENTRIES = 1 << 16
_LONGEST_NAME = 4096
_CHUNK = 1 << 20


class Image:
    """Raises `ValueError` or `struct.error` wherever the file turns out to be no whole image."""

    def __init__(self, content: mmap.mmap) -> None:
        self._content = content
        (header,) = self._at("I", 0x3C)
        if content[:2] != b"MZ" or content[header : header + 4] != b"PE\0\0":
            raise ValueError("it is no Windows program")
        self.machine, count, size, flags = self._at("HH12xHH", header + 4)
        self.is_library = bool(flags & _IS_LIBRARY)
        optional = header + 24
        self._wide = self._at("H", optional)[0] == _WIDE
        self._checksum, self._directories = optional + 64, optional + (112 if self._wide else 96)
        self._sections = [self._at("8xIIII", optional + size + 40 * n) for n in range(count)]

    def imports(self) -> dict[str, int]:
        """By each library's name in lower case, the address of the list of what it must have."""
        rows = self._rows("I8xII", self._directory(_IMPORTS)[0])
        return {self._text(name).lower(): names or slots for names, name, slots in rows if name}

    def delayed(self) -> list[str]:
        """The libraries that it loads on first use."""
        rows = self._rows("II24x", self._directory(_DELAYED)[0])
        # Without that flag, the row is in a form that linkers gave up in 2002.
        return [self._text(name).lower() for flags, name in rows if flags & 1]

    def imported_names(self, address: int) -> list[str]:
        form, by_ordinal = ("Q", 1 << 63) if self._wide else ("I", 1 << 31)
        return [self._text(at + 2) for (at,) in self._rows(form, address) if not at & by_ordinal]

    def exported_names(self) -> set[str]:
        if not (address := self._directory(_EXPORTS)[0]):
            return set()
        count, names = self._at("24xI4xI", self._offset(address))
        return {*map(self._text, self._at(f"{count}I", self._offset(names)))} if count else set()

    def has_version(self) -> bool:
        if not (address := self._directory(_RESOURCES)[0]):
            return False
        start = self._offset(address)
        count = sum(self._at("12xHH", start))
        return _VERSION_RESOURCE in self._at("I4x" * count, start + 16)

    def signature(self) -> bytes | None:
        """Its Authenticode signature. A table beyond the end was another file's, and is none."""
        start, size = self._directory(_SIGNATURE)
        if size < 8 or start + size > len(self._content):
            return None
        return self._content[start + 8 : start + min(size, self._at("I", start)[0])]

    def digest(self, algorithm: str) -> bytes:
        """Hash what a signature covers: all but the checksum, the signature and its address."""
        entry, (start, size) = self._directories + 8 * _SIGNATURE, self._directory(_SIGNATURE)
        covered = (
            (0, self._checksum),
            (self._checksum + 4, entry),
            (entry + 8, start),
            (start + size, len(self._content)),
        )
        digest = hashlib.new(algorithm)
        for first, end in covered:
            for at in range(first, end, _CHUNK):
                digest.update(self._content[at : min(at + _CHUNK, end)])
        return digest.digest()

    def _at(self, form: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{form}", self._content, offset)

    def _directory(self, number: int) -> tuple[int, ...]:
        present = number < self._at("I", self._directories - 4)[0]
        return self._at("II", self._directories + 8 * number) if present else (0, 0)

    def _offset(self, address: int) -> int:
        for size, start, stored, offset in self._sections:
            if start <= address < start + max(size, stored):
                return offset + address - start
        raise ValueError("a table lies outside its sections")

    def _rows(self, form: str, address: int) -> Iterator[tuple[int, ...]]:
        """Yield a table's rows, up to the empty one that ends it."""
        if address:
            start, size = self._offset(address), struct.calcsize(f"<{form}")
            for number in range(_MOST_ENTRIES):
                if not any(row := self._at(form, start + number * size)):
                    return
                yield row

    def _text(self, address: int) -> str:
        start = self._offset(address)
        return self._content[start : start + _LONGEST_NAME].partition(b"\0")[0].decode("latin-1")


def digest_algorithm(signature: bytes) -> str:
    """A signature names it first of all, by an object identifier."""
    identifiers = {
        "md5": "2a864886f70d0205",
        "sha1": "2b0e03021a",
        "sha384": "608648016503040202",
        "sha512": "608648016503040203",
    }
    named = (name for name, oid in identifiers.items() if bytes.fromhex(oid) in signature[:48])
    return next(named, "sha256")
