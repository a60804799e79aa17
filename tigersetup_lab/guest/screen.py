"""Pictures of the screen as it is composited."""

import ctypes
import struct
import zlib
from ctypes import wintypes

from .win32 import checked, library

_SRCCOPY = 0x00CC0020


def capture(bounds: tuple[int, int, int, int]) -> bytes:
    """Return the screen's rectangle (left, top, right, bottom) as a PNG file."""
    left, top, right, bottom = bounds
    width, height = max(right - left, 1), max(bottom - top, 1)
    return _png(width, height, pixels(left, top, width, height))


def pixels(left: int, top: int, width: int, height: int) -> bytes:
    """Return rows of blue, green, red and one unused byte, top row first."""
    user32, gdi32 = library("user32"), library("gdi32")
    for function in (user32.GetDC, gdi32.CreateCompatibleDC, gdi32.CreateDIBSection):
        function.restype = wintypes.HANDLE
    header = struct.pack("<IiiHH24x", 40, width, -height, 1, 32)
    bits = ctypes.c_void_p()
    screen = wintypes.HDC(checked(user32.GetDC(None)))
    memory = wintypes.HDC(gdi32.CreateCompatibleDC(screen))
    bitmap = wintypes.HBITMAP(
        checked(gdi32.CreateDIBSection(screen, header, 0, ctypes.byref(bits), None, 0))
    )
    try:
        gdi32.SelectObject(memory, bitmap)
        checked(gdi32.BitBlt(memory, 0, 0, width, height, screen, left, top, _SRCCOPY))
        return ctypes.string_at(bits, width * height * 4)
    finally:
        gdi32.DeleteDC(memory)
        gdi32.DeleteObject(bitmap)
        user32.ReleaseDC(None, screen)


def _png(width: int, height: int, bgrx: bytes) -> bytes:
    rgb = bytearray(width * height * 3)
    rgb[0::3], rgb[1::3], rgb[2::3] = bgrx[2::4], bgrx[1::4], bgrx[0::4]
    stride = width * 3
    rows = b"".join(b"\0" + rgb[start : start + stride] for start in range(0, len(rgb), stride))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
