"""The compiled script of an NSIS installer, for the texts that it holds."""

import lzma
import mmap
import struct
import zlib

_MOST_BYTES = 64 * 1024 * 1024
_COMPRESSED = 0x80000000
_LZMA = b"\x5d\x00\x00"


def read_script(content: mmap.mmap, start: int, length: int) -> str | None:
    """Unpack the script, which has that length unpacked. Return None for NSIS's own bzip2."""
    # Packing may add a little to what cannot be made smaller.
    data = content[start : start + min(length, _MOST_BYTES) + 4096]
    if len(data) < 12 or length > _MOST_BYTES:
        return None
    (first,) = struct.unpack_from("<I", data)
    if first == length:
        return _text(data[4 : 4 + length])
    # Each block follows its length, unless the archive is solid. Then the lengths are inside.
    for skipped in (4, 0) if first & _COMPRESSED else (0,):
        try:
            unpacked = _unpacked(data[skipped:], length + 4 - skipped)
        except (lzma.LZMAError, zlib.error):
            continue
        if len(unpacked) >= length:
            return _text(unpacked)
    return None


def _text(script: bytes) -> str:
    """An installer is built either for Unicode or for a code page."""
    return script.decode("utf-16-le", errors="replace") + script.decode("latin-1")


def _unpacked(data: bytes, most: int) -> bytes:
    if not data.startswith(_LZMA):
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, most)
    # A dictionary need be no larger than what is unpacked, whatever the file asks for.
    filters = [{"id": lzma.FILTER_LZMA1, "dict_size": max(most, 4096)}]
    return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=filters).decompress(data[5:], most)
