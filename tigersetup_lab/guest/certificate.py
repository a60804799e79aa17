"""Certificates, and the form in which Windows keeps one in the registry."""

import hashlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

_HASH, _CERTIFICATE = 3, 32
_PROPERTY = struct.Struct("<III")
_VERSION, _WIDE_TEXT = 0xA0, 0x1E
_COMMON_NAME = bytes.fromhex("550403")


class Certificate(NamedTuple):
    encoded: bytes
    serial_number: str
    name: str
    """Its subject's common name, or else the last part of its subject."""

    @property
    def thumbprint(self) -> str:
        return hashlib.sha1(self.encoded, usedforsecurity=False).hexdigest().upper()

    @property
    def blob(self) -> bytes:
        properties = {_HASH: bytes.fromhex(self.thumbprint), _CERTIFICATE: self.encoded}
        return b"".join(_PROPERTY.pack(kind, 1, len(it)) + it for kind, it in properties.items())


def decoded(encoded: bytes) -> Certificate | None:
    """Read DER; None if it holds anything but one certificate."""
    try:
        (whole,) = _contents(encoded)
        signed, _, _ = _contents(whole)
        fields = [content for tag, content in _elements(signed) if tag != _VERSION]
        serial_number, _, _, _, subject, _, *_ = fields
        parts = [pair for group in _contents(subject) for pair in _contents(group)]
        texts = {kind: text for (_, kind), text in map(_elements, parts)}
    except ValueError:
        return None
    tag, name = texts.get(_COMMON_NAME) or next(reversed(texts.values()), (0, b""))
    encoding = "utf-16-be" if tag == _WIDE_TEXT else "utf-8"
    return Certificate(encoded, serial_number.hex(), name.decode(encoding, "replace"))


def in_blob(blob: bytes) -> Certificate | None:
    """Find it in a key's ``Blob``, which is a list of properties."""
    start = 0
    while start + _PROPERTY.size <= len(blob):
        kind, _, size = _PROPERTY.unpack_from(blob, start)
        start += _PROPERTY.size + size
        if kind == _CERTIFICATE:
            return decoded(blob[start - size : start])
    return None


def _contents(der: bytes) -> list[bytes]:
    return [content for _, content in _elements(der)]


def _elements(der: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start < len(der):
        tag, size = der[start : start + 2]
        start += 2
        if size > 0x80:
            digits = der[start : start + size - 0x80]
            start, size = start + len(digits), int.from_bytes(digits)
        yield tag, der[start : start + size]
        start += size
